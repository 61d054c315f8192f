"""Generated programs, whose variables hold anything, give the trials of plain Python."""

import random

import pytest

from tests.engine.native.harness import compared, seated
from tests.helpers import cases

# N stands for a number, W for a whole one, T for a test, L for a list, A for anything.
FORMS = {
    "W": [
        *["d()", "i", "j", "3", "-2", "d(40) - 20", "len(L)"],
        *["(W + W)", "(W - W)", "(W * W)", "(W // d())", "(W % -d())", "(W << d(3))", "(W ^ W)"],
        *["int(N)", "round(N)", "L.count(N)", "t.get(W, W)", "(W if T else W)", "helper(W)"],
        *["sum(W for i in range(d(3)))", "len(set(L))", "TABLE.get(W, 0)", "(W ** d(3))"],
    ],
    "N": [
        *["x", "y", "d()", "0.5", "random.random()", "W", "W"],
        *["(N + N)", "(N - N)", "(N * N)", "(N / d())", "(N // 1.5)", "(N % d())", "abs(N)", "-N"],
        *["max(N, N)", "min(L, default=N)", "sum(L)", "(L + [N])[-1]", "(T + N)", "(N or N)"],
        *["round(N, 1)", "(N if T else N)", "random.choice(L or [N])", "(N, N)[d(2) - 1]"],
    ],
    "T": [
        *["d() > 3", "flag", "z is None", "bool(z)", "z == i", "isinstance(z, list)", "x < y"],
        *["(N < N)", "(N == N)", "(W >= W > W)", "(not T)", "(T and T)", "(T or T)", "(N in L)"],
        *["(L < L)", "(L == L)", "any(k > N for k in L)", "(A == A)", "(W in t)", "bool(A)"],
    ],
    "L": [
        *["a", "b", "[d(), d()]", "list(t)", "list(t.values())", "ROW", "[]"],
        *["[N, N]", "(L + L)", "sorted(L)", "L[W:W]", "L[::-1]", "[N for k in L if T]"],
        *["(L * d(2))", "sorted(L, key=lambda k: k % 3)", "[p * q for p, q in zip(L, L)]"],
    ],
    "A": ["z", "None", "'word'", "x", "flag", "a", "i", "N", "T", "L", "(W, A)", "(A if T else A)"],
}
SIMPLE = [
    *["i = W", "j += W", "x = N", "y -= N", "x *= N", "flag = T", "z = A", "a = list(L)", "b = a"],
    *["a.append(N)", "b += L[:2]", "x, y = y, N", "t[W] = W", "t.pop(W, 0)", "random.shuffle(a)"],
    *["a.sort()", "y = a.pop() if a else N", "a.insert(W, N)", "i, j = divmod(W, d())"],
]
START = "i, j, x, y, flag, z, a, b, t = d(), 0, d(), 0.25, False, None, [d()], [], {1: d()}"
END = "return i, j % 9973, x, y, flag, z == i, len(a), sum(a), sum(b), sum(t), sum(t.values()), d()"
TOP = """
TABLE, ROW = {-1: 5, 2: 7, 3: 1}, [4, 1, 3]
def helper(n):
    for k in range(3):
        if d() > 4:
            return n + k
    return -n
"""


def filled(form, chance, depth):
    def one(letter):
        forms = FORMS[letter]
        return filled(chance.choice(forms if depth > 0 else forms[:5]), chance, depth - 1)

    around = zip(f" {form}", form, f"{form[1:]} ", strict=False)
    return "".join(
        one(letter) if letter in FORMS and not (before + after).strip(" ()[],.:-") else letter
        for before, letter, after in around
    )


def block(chance, depth, in_loop=False):
    lines = []
    for _ in range(chance.randint(2, 3)):
        heads = ["if T:", "for j in range(d(3)):", "while d() > 3:", "for y in L[:3]:"]
        if depth and chance.random() < 0.4:
            head = chance.choice(heads)
            lines += [
                filled(head, chance, 1),
                *block(chance, depth - 1, in_loop or head != "if T:"),
            ]
            lines += ["else:", *block(chance, 0, in_loop)] if chance.random() < 0.3 else []
        elif in_loop and chance.random() < 0.2:
            lines += [filled(f"if T: {chance.choice(['break', 'continue'])}", chance, 1)]
        else:
            lines += [filled(chance.choice(SIMPLE), chance, 2)]
    return [f"    {line}" for line in lines]


@pytest.mark.parametrize("seed", range(cases(60)))
def test_a_generated_program(seed, monkeypatch):
    chance = random.Random(seed)
    lines = [f"    {START}", *block(chance, 2), *block(chance, 2), f"    {END}"]
    native, played = compared(seated("\n".join(lines), TOP), monkeypatch, 200)
    assert native.share_for_python < 0.5 + played.column("raised").mean()
