"""Parses dice notation. Python's parser sees only the operators, and nothing is run as code."""

import ast
import re

from pipeline.errors import InputError

MAX_LENGTH = 200  # which limits the nesting too
HELP = "this is not dice notation; write as in 4d6kh3, 2d6ro<3, max(d8!, d6!) or d20+bonus == 9"
AMOUNTS = ("count", "sides", "r_face", "n", "cs_face")  # groups that are formulas themselves
_AMOUNT = r"\d+|\((?:[^()]|\([^()]*\))*\)"
_FACE = rf"{_AMOUNT}|(?<=[<>=\s])(?:-\d+|[a-z]\w*)"
ATOM = re.compile(  # dice, a function, a word or a number; a space stands for any number of them
    rf"(?a)(?:(?P<count>{_AMOUNT}) )?(?P<d>d) (?:(?P<sides>{_AMOUNT})|(?P<letter>[f%]))"
    rf"(?: (?P<r>ro?) (?:(?P<r_sign>[<>]=?)|==?)? (?P<r_face>{_FACE}))?"
    rf"(?: (?P<explode>!(?!=[^=])))?(?: (?P<keep>[kd][hl])(?: (?P<n>{_AMOUNT}))?)?"
    rf"(?: (?P<cs>cs) (?:(?P<cs_sign>[<>]=?)|==?)? (?P<cs_face>{_FACE}))?"
    r"|[a-z]\w*(?= \()|(?P<word>[a-z]\w*)|\d+".replace(" ", " *")
)


def mistake(text: str, column: int, problem: str = HELP) -> InputError:
    """An error that shows a formula, with a caret under a column."""
    return InputError(f"{problem}\n  {text[: MAX_LENGTH + 1]}\n  {' ' * column}^")


def parse(text: str) -> ast.expr:
    """The tree of a formula's operators. Each atom is a `Name`, whose `id` is its spelling."""
    if len(text) > MAX_LENGTH:
        raise mistake(text, MAX_LENGTH, f"this is over {MAX_LENGTH} characters; write d6+d6 as 2d6")
    masked = ATOM.sub(lambda atom: "x" * len(atom[0]), text)
    if stray := re.search(r"[^-+*/<>=!(), x]|(?<=[*/])[*/]", masked):
        raise mistake(text, stray.start())
    try:
        tree = ast.parse(masked, mode="eval").body
    except SyntaxError as error:
        raise mistake(text, error.offset - 1 if error.offset else len(text)) from None
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and (atom := ATOM.match(text, node.col_offset)):
            if atom.end() != node.end_col_offset:
                raise mistake(text, atom.end())
            node.id = _spelled_dice(atom) if atom["d"] else atom[0].lstrip("0") or "0"
    return tree


def spelled(typed: str) -> str:
    """The one spelling of a formula. Labels use it, so it is frozen."""
    return ast.unparse(parse(" ".join(typed.lower().split()))).replace(" ", "")


def _spelled_dice(atom: re.Match[str]) -> str:
    parts = atom.groupdict("")
    for name in filter(parts.get, AMOUNTS):
        amount = spelled(parts[name])
        parts[name] = amount if amount.isdigit() else f"({amount})"
    count, n = parts["count"] or "1", parts["n"] or "1"
    parts |= {"count": "" if count == "1" else count, "n": n if parts["keep"] else ""}
    if parts["keep"] in ("dh", "dl") and (count + n).isdigit() and int(n) <= int(count):
        parts |= {"keep": "kl" if parts["keep"] == "dh" else "kh", "n": str(int(count) - int(n))}
    return "".join(parts.values()).replace("%", "100")


def words(text: str, start: int = 0, stop: int = MAX_LENGTH) -> dict[str, int]:
    """The column of each parameter in a formula, even in one that has a mistake."""
    atoms = list(ATOM.finditer(text, start, stop))
    inner = (words(text, *atom.span(name)) for atom in atoms for name in AMOUNTS)
    found = {atom[0]: atom.start() for atom in atoms if atom["word"]}
    return {word: column for more in (found, *inner) for word, column in more.items()}
