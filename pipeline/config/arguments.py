"""`key=value` on the command line, and keywords in Python: a config of one entry."""

import itertools
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from pipeline.config import document, grid
from pipeline.config.document import MAX_DEPTH, Node
from pipeline.config.experiment import Config, Experiment, Faults
from pipeline.config.grid import Keys
from pipeline.errors import InputError, quote
from pipeline.notation import MAX_EXPERIMENTS, word


def from_words(game: str, words: Sequence[str]) -> Keys:
    """The keys of a command line. `game` may be a whole label."""
    keys: Keys = {}
    for item in words:
        key, equals, text = item.partition("=")
        if key.startswith("-"):
            raise InputError(f"no such option: {quote(key)}; {_hint(item, words)}")
        if not equals or not key:
            raise InputError(
                f"{quote(item)} is not key=value; write it as in sides=6 or rolls=1,2,3, with no "
                "spaces, or with quotes around a value that has some"
            )
        if word(key) in keys:
            raise InputError(f"{quote(key)} is given twice; to sweep it, write {key}=A,B")
        keys[word(key)] = replace(_from_text(key, text.strip()), key=key)
    return _with_game(game, keys)


def from_python(game: object, keywords: Mapping[str, object]) -> Keys:
    """The keys of a call. `game` may be a whole label."""
    if not isinstance(game, str):
        raise InputError(f"the game must be a name such as 'yahtzee', not {quote(repr(game))}")
    keys = {word(key): replace(_node(value, 0), key=key) for key, value in keywords.items()}
    return _with_game(game, keys)


def read(keys: Keys, defaults: Mapping[str, str] | None = None) -> Config:
    """The config that the keys stand for."""
    for key in ("record_trials", "experiments"):
        if key in keys:
            raise InputError(f"{key} needs a config file, and `pipeline run`")
    if defaults:
        top = {key: Node(text, key=key) for key, text in defaults.items()}
        keys = top | {"experiments": Node([Node(keys)])}
    return grid.read(Node(keys), Faults(), in_file=False)


def read_one(keys: Keys, defaults: Mapping[str, str] | None = None) -> Experiment:
    """The one experiment that the keys stand for."""
    experiment, *others = read(keys, defaults).experiments
    if others:
        raise InputError("this takes one experiment, and not a sweep; give each key one value")
    return experiment


def _with_game(game: str, keys: Keys) -> Keys:
    if "game" in keys:
        raise InputError("the game is given twice; to sweep it, write it as in two-bust,pig")
    if "=" not in game:
        return {"game": Node(game.strip(), key="game")} | keys
    try:
        name, *words = shlex.split(game)
    except ValueError:
        raise InputError(f"a quote is not closed in {quote(game)}") from None
    if "=" in name:
        raise InputError(f"the game comes first, as in: yahtzee {name[:60]}")
    return from_words(name, words) | keys


def _hint(option: str, words: Sequence[str]) -> str:
    following = [*words, "VALUE"][words.index(option) + 1]
    pair = option.lstrip("-") if "=" in option else f"{option.lstrip('-')}={following}"
    return f"a parameter is written without dashes, as {pair[:60]}"


def _from_text(key: str, text: str) -> Node:
    if not text.startswith(("[", "{")) or word(key) == "title":
        return Node(text)
    faults = Faults()
    try:
        listed = document.parse(f"[{text}]", "", faults)
        faults.check()
    except InputError as error:
        raise InputError(f"{key}: {error}") from None
    return listed.value[0] if isinstance(listed.value, list) and len(listed.value) == 1 else listed


def _node(value: object, depth: int) -> Node:
    if depth > MAX_DEPTH:
        raise InputError(f"the nesting is over the limit of {MAX_DEPTH} levels")
    if isinstance(value, Mapping):
        return Node({word(str(k)): replace(_node(v, depth + 1), key=str(k)) for k, v in value.items()})
    if isinstance(value, Iterable) and not isinstance(value, str | bytes) and getattr(value, "ndim", 1):
        items = itertools.islice(value, MAX_EXPERIMENTS + 1)
        return Node([_node(item, depth + 1) for item in items])
    if isinstance(value, int) and abs(value) > 10**100:
        return Node("1e100")
    return Node("" if value is None else str(value).strip())
