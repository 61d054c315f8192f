"""Each part of Python means the same when it is compiled, or is left to Python."""

import pytest

from tests.engine.native.harness import compared, seated

TOP = """
JUMPS = {1: 38, 4: 14, 6: -2, -3: 7}
PRICES = {"axe": 2.5, "bow": 4, (1, 2): [3, 4]}
RANKS = [2, 3, 10, "J", "Q", None]
PATHS = ((1,), (2, 3), (), tuple(range(20)))
SMALL, WORDS, EVENS = {1, 5, 3}, {"a", "b"}, range(0, 12, 2)
DECK, LOG, calls = list(range(10)), [], 0

class Suit(enum.Enum):
    RED, BLACK = 1, 5

class Fighter:
    luck = 2
    def __init__(self, health, bag=None):
        self.health, self.bag = health, bag or []
    @property
    def is_alive(self):
        return self.health > 0
    @staticmethod
    def swing():
        return d(4)
    def hit(self, other, times=1):
        other.health -= times * self.swing() + self.luck

class Thief(Fighter):
    luck = 3
    def __init__(self, health, bag):
        super().__init__(health + 1, bag)

def made(level):
    def outer():
        def inner():
            global level
            return level
        return inner() + level
    return outer
level, outer = 100, made(1)

BOSS = Fighter(9, [1, 2])

def exploding():
    face = d()
    return face + exploding() if face == 6 else face

def rolls(n):
    for _ in range(n):
        yield d()
    yield from (7, 8)

def bold(x): return x + 2
def timid(x): return x - 1
def first(*items, shift=0, **others): return items[0] + shift + len(others)
"""

COMPILED = {
    "whole numbers": """
        a, b = d(41) - 21, random.choice([-7, -2, -1, 1, 3, 8])
        return (a + b, a - b, a * b, a // b, a % b, a / b, -a, +a, ~a, a & b, a | b, a ^ b,
                a << d(), a >> d(), a ** d(4), b ** -2, abs(a), divmod(a, b), pow(b, 3),
                True + (a > 0), (a > 0) & (b > 0), (a > 0) * 3, -(a > 0), 1 < a <= 9 != b)
    """,
    "floats": """
        x, y = random.uniform(-9, 9), random.choice([-2.5, 0.1, 3.0, -1 / 3])
        half = (d(41) - 21) / 2
        return (x + y, x * y, x / y, x // y, x % y, half // 0.5, half % -1.5, abs(x) ** y, x ** 2,
                int(x), round(half), math.floor(x), math.ceil(x), round(x, 2), round(half / 4, 2),
                round(d(999) / 1000 + 0.0005, 3), round(d(), 1), math.sqrt(abs(x)), math.exp(y),
                math.log(d()), math.sin(x), math.cos(x), x < float("inf"), half == d(), bool(half))
    """,
    "a number that is sometimes whole": """
        bank, best = d(20) - 10, float("-inf")
        for _ in range(d() - 1):
            bank += 0.1 if d() > 3 else 2
            best = max(best, bank)
        return (bank, bank // 3, bank % 3, bank / 7, bank * bank, bank ** 2, round(bank, 1),
                int(bank), min(bank, 4), max(best, 0), bank == 3, -bank)
    """,
    "sums of floats": """
        small = [random.random() * 1e-9 for _ in range(d())]
        return (sum([1e3, *(0.1, 0.2)] + small + [-1e3]) * 1e15 % 1, sum([0.1] * 10) == 1,
                sum(small, 1.0) * 2**49 % 1, sum(x > 5e-10 for x in small), sum([[1], [2]], [])[1])
    """,
    "several kinds": """
        card, point = random.choice(RANKS), None
        if d() > 2:
            point = d()
        flag = d() > 3 or d()
        return (card is None, card == "J", card in (2, "Q"), isinstance(card, int), bool(card),
                (point or -1) + 1, point == 3, flag is True, flag + 1, isinstance(flag, bool),
                10 if card in ["J", "Q"] else card or 0, int(point and 4 or 0))
    """,
    "words": """
        word, side = random.choice(["10", "ace", "", "Zoo"]), random.choice("HT")
        print(f"{word!r:>5} {d():3d} {0.5:.1%}", "%d%%" % d(), "{} {}".format(word, [1]), end="")
        line = "-" * 3 + str(d()) + ", ".join(str(n) for n in range(2))
        print(line)
        return (side, side in "HA", "TH".index(side), len(word),
                word < "b", word.isdigit() and int(word) > 5, bool(word),
                word.upper() == "ACE", word[-1] if word else "none", sum(c == "o" for c in word))
    """,
    "lists": """
        a = [d() for _ in range(d() + 2)]
        b = a
        b += [9, 8]
        a.insert(d(15) - 8, 0)
        a.extend(a)
        a.remove(9)
        del a[-2]
        a[d(3) - 2], a[1] = a[1], a.pop(d(3) - 2)
        a.reverse()
        grid = [[0] * 2] * 2
        grid[0][1] = d()
        code = 0
        for n in a:
            code = (code * 11 + n) % 10**9
        return code, len(b), a.count(3), a.index(0) if 0 in a else -1, grid[1][1], a is b
    """,
    "slices": """
        a, ends = list(range(d(8) - 1)), [None, -9, -3, -1, 0, 1, 4, 9]
        cut = a[random.choice(ends) : random.choice(ends) : random.choice([None, 2, -1, -3])]
        return len(cut), sum(n * 8**i for i, n in enumerate(cut)), len((1, 2, 3)[: d()] * (d() - 2))
    """,
    "orders": """
        a, b = [d(3) for _ in range(d(3))], [d(3) for _ in range(d(3))]
        pairs = sorted(((d(3), n) for n in range(4)), key=lambda pair: pair[0], reverse=d() > 3)
        seen = [d(3) for _ in range(4)]
        seen.sort(key=seen.count)
        return (a < b, a <= b, a == b, a > b, tuple(a) >= tuple(b), (d(2), 1) == (1, d(2)), pairs,
                max(a, key=a.count), min(b + a, key=lambda n: -n), max(pairs), seen, sorted(a)[0],
                max([], default=3), min(d(), d(), 4), any(n > 2 for n in a), all(n - 1 for n in b))
    """,
    "dicts": """
        tally, lists = {}, defaultdict(list)
        for _ in range(5):
            face = d()
            tally[face] = tally.get(face, 0) + 1
            lists[face % 2].append(face)
        tally.pop(3, None)
        tally.setdefault(9, 4)
        counts, key = Counter(d(3) for _ in range(5)), d(12) - 5
        return {"best": max(tally, key=tally.get), "top": counts.most_common(1)[0], "n": counts[2],
                "tally": tally, "odd": len(lists[1]), "jump": JUMPS.get(key, key),
                "in": key in JUMPS,
                "float": JUMPS.get(key / 1, 0), "price": PRICES[random.choice(["axe", "bow"])],
                "pair": PRICES[1, 2][1], "made": {n % 2: n for n in range(d())}[0],
                "named": dict(a=d())["a"] + Counter(b=2)["b"], "keys": {(d(2), "x"): 1}}
    """,
    "sets": """
        dice = [d() for _ in range(5)]
        doors = {0, 1, 2} - {d(3) - 1, 2}
        return (max(set(dice), key=dice.count), len({d(99) for _ in range(30)}), list(doors)[0],
                {1, 2, 3} <= set(dice), set(dice) == SMALL, sorted({d(50), 70})[0], "a" in WORDS,
                sum(SMALL | {d()}), sum(SMALL & set(dice)),
                list(SMALL)[1], ({4, 9} - {4}).pop())
    """,
    "loops": """
        total = 0
        for n in range(d(9) - 5, d(9) - 5, random.choice([1, 2, -3])):
            if n == 2:
                continue
            if d() == 1:
                break
            total += n
        else:
            total += 100
        while (face := d()) != 1:
            total += face
        else:
            total *= 2
        for a, (b, c) in zip(reversed(EVENS), [(1, 2), (3, d())]):
            total += a * b + c
        return total, sum(rolls(d())), len(random.choice(PATHS)), d(12) in EVENS, EVENS[-d()]
    """,
    "generators draw only as far as they are read": """
        found = any(d() == 6 for _ in range(9))
        pairs = [(a, b) for a in range(3) if d() > 2 for b in rolls(1) if b > a]
        x, y = map(bold, filter(None, [0, d(), 2]))
        return found, len(pairs), d(), 3 in rolls(4), d(), x, y
    """,
    "functions": """
        n = 0
        def bump(by=d()):
            nonlocal n
            n += by
        bump(), bump(by=2)
        rule = random.choice([bold, timid])
        low, *rest = sorted(itertools.product([d(), 2], (1, d())))
        return (n, low, rest[1], outer(), rule(d()), exploding(), (lambda: n)(),
                first(*(d(), 2), shift=1, other=3))
    """,
    "objects": """
        team = [Fighter(d()), Thief(8, [d()])]
        random.choice(team).hit(team[0], times=2)
        team[0].luck += 1
        suit = random.choice([Suit.RED, Suit.BLACK])
        return (suit, team[0].is_alive, team[0].luck, team[1].luck, len(team[0].bag), BOSS.bag[1],
                random.choice(team) is team[0], suit.value, suit == Suit.RED, Fighter.luck)
    """,
    "scratch variables": """
        global point, calls
        random.shuffle(DECK)
        LOG.append(d())
        calls += 1
        point = DECK[0]
        return point + DECK[-1]
    """,
    "draws": """
        deck = list(range(d(60)))
        random.shuffle(deck)
        np.random.shuffle(deck)
        return (deck[0], random.sample(range(9), 3), random.sample("abc", 1)[0], d(1), d(1000),
                d(1025), d(10**6), random.randrange(9, 0, -4), random.random(),
                random.expovariate(2),
                random.choices((1, 2), k=2), random.choices([1, 2, 3], [0, 6, 2])[0],
                random.choices([1, 2, 3], [0.25, 1 / 3, 1 - 0.83])[0], np.random.randint(1, 7),
                random.choices([1, 2], cum_weights=[18 / 38, 1])[0], np.random.rand(),
                random.choices([1, 2], [7 * 10**8, 10**8], k=3))
    """,
    "rejected words": "return sum(d(101) for _ in range(d(300))), random.random()",
}

# These reach an exit in some trials, and in others not.
PARTLY = {
    "overflow in a product": "return 3 ** (d(3) * 15) * d() % 1000",
    "overflow in a sum": "return (2**61 * d(3) + 2**61 * d(3)) % 7",
    "overflow in a shift": "return (d() << d(70)) % 7 + (-5 >> d(70))",
    "the lowest number": "return -(-(2**61) * 4 + d(2) - 1) // -1 % 7",
    "a whole number that no float holds": "return 2**53 + d(3) - 2 == float(2**53)",
    "a quotient of such numbers": "return (2**53 * d(2) - d(9)) / 3 % 8",
    "such a number among floats": "x = 0.5\nx = 2**52 * d(2) + 1\nreturn x % 2",
    "a power that is not whole": "return 2 ** (d() - 3)",
    "a complex power": "return abs((d() - 3.0) ** 0.5)",
    "division by zero": "return 1 // (d() - 1) + 1 / (d() - 1) + 1.0 % (d() - 1)",
    "an index": "return [1, 2, 3][d(9) - 5] + (1, 2)[d(5) - 3]",
    "a key": "return JUMPS[d()]",
    "an unset variable": "if d() > 2:\n    x = 1\nreturn x",
    "one that only an earlier call has set": """
        def inner(sets):
            if sets:
                x = d()
            return x
        return sum(inner(n == 0 or d() > 2) for n in range(2))
    """,
    "an unset attribute": "f = Fighter(1)\nif d() > 2:\n    f.gold = 1\nreturn f.gold",
    "None in a sum": "return random.choice(RANKS) + 1",
    "NaN in a list": "x = float('inf') * (d(2) - 1)\nreturn x in [x]",
    "the order of a set": "return list({d(10), d(10), 0})[1 if d() > 9 else 0]",
    "a dict that grows in its loop": """
        t = {1: 1}
        for key in t:
            t[d(2)] = 2
        return len(t)
    """,
    "too many to unpack": "a, b = [1] * d(3)\nreturn a + b",
    "a deep recursion": "return deep(d(20))",
    "a rare statement": "if d() == 1:\n    import math\nreturn d()",
    "an assertion": "assert d() > 1\nreturn d()",
    "a format that raises": "if d() == 1:\n    print(f'{0.5:d}')\nreturn d()",
    "a table that is put back": "if d() == 1:\n    BOSS.bag.append(BOSS.bag.pop())\nreturn d()",
    "an odd weight": "return random.choices([1, 2], [1, math.pi if d() > 3 else 0.5])[0]",
    "zip of None": "return len(list(zip([], None if d() == 1 else [1])))",
    "a format that a word gives": "if d() == 1:\n    '{:{}}'.format(3, 's')\nreturn d()",
    "a large result": "return 10 ** d(17)",
    "what the library has and a list has not": "return [d()].size if d() == 1 else 2",
}


@pytest.mark.parametrize("name", COMPILED)
def test_what_is_compiled(name, monkeypatch):
    native, played = compared(seated(COMPILED[name], TOP), monkeypatch)
    assert "raised" not in played.statistics
    assert played.engine == "at compiled speed"
    assert native.share_for_python == 0


@pytest.mark.parametrize("name", PARTLY)
def test_what_is_left_to_python(name, monkeypatch):
    top = f"{TOP}\ndef deep(n): return n and 1 + deep(n - 1)"
    native, _ = compared(seated(PARTLY[name], top), monkeypatch)
    assert 0 < native.share_for_python < 1
