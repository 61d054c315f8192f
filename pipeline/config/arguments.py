"""`key=value` on the command line, and keywords in Python: a config of one entry."""

import inspect
import itertools
import os
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from pipeline.config import document, grid, names, questions
from pipeline.config.document import MAX_DEPTH, Node
from pipeline.config.experiment import Config, Experiment, Faults
from pipeline.config.files import SUFFIXES
from pipeline.config.grid import Keys
from pipeline.errors import InputError, naming, quote
from pipeline.games import registry
from pipeline.support.limits import MAX_EXPERIMENTS
from pipeline.support.notation import word

STEPS_TRIALS = 100  # the default for the table steps


def from_words(game: str, words: Sequence[str]) -> Keys:
    """The keys of a command line. `game` may be a whole label."""
    _refuse_options([game, *words])
    keys: Keys = {}
    texts: dict[str, str] = {}
    while words and names.is_formula(game) and names.is_formula(words[0]):
        game, words = f"{game},{words[0]}", words[1:]
    for item in words:
        key, equals, text = item.partition("=")
        if not equals or not key:
            raise InputError(
                f"{quote(item)} is not key=value; write it as in sides=6 or rolls=1,2,3, with no "
                "spaces, or with quotes around a value that has some"
            )
        if word(key) in keys:
            sweep_of_both = _sweep(key, texts[word(key)], text)
            raise InputError(f"{quote(key)} is given twice; to sweep it, write {sweep_of_both}")
        texts[word(key)] = text
        keys[word(key)] = replace(_from_text(key, text.strip()), key=key)
    return _with_game(game, keys)


def from_python(game: object, keywords: Mapping[str, object]) -> Keys:
    """The keys of a call. `game` may be a whole label."""
    keys = {word(key): replace(_node(value, 0), key=key) for key, value in keywords.items()}
    if isinstance(game, str | os.PathLike) or "game" in keys:
        return _with_game(str(game), keys)
    definition = registry.of_class(game, given=names.texts_by_key([keys]))
    return {"game": Node(definition, key="game")} | keys


def words_of(label: str) -> list[str]:
    r"""Split a label at the spaces outside quotes. A backslash is an ordinary character.

    >>> words_of(r"games\my.py player1='roll if score < 9'")
    ['games\\my.py', 'player1=roll if score < 9']
    """
    words = shlex.shlex(label, posix=True)
    words.whitespace_split, words.commenters, words.escape = True, "", ""
    return list(words)


def read(keys: Keys, also: Sequence[str] = (), table: str | None = None) -> Config:
    """The config that the keys stand for. `also` names further keys that the command allows."""
    if "experiments" in keys:
        raise InputError("experiments needs a config file, and `pipeline run`")
    if "record_trials" in keys and table not in ("trials", "steps"):
        raise InputError(
            "record_trials needs a config file, and `pipeline run`; or the table trials or steps "
            "of simulate, of which it keeps the first so many trials"
        )
    if table == "steps" and not keys.keys() & {"trials", "precision", "record_trials"}:
        keys = keys | {"trials": Node(str(STEPS_TRIALS))}
    return grid.read(Node(keys), Faults(), also=also)


def with_options(keys: Keys, measures: Sequence[str] | None, is_paired: bool = False) -> Keys:
    """The keys, with those that `--measure` and `--paired` stand for."""
    if measures:
        keys = keys | {questions.MEASURE_OPTION: Node([Node(text) for text in measures])}
    return keys | {questions.PAIRED_OPTION: Node("yes")} if is_paired else keys


def only(config: Config, with_question: bool = False) -> Experiment:
    """The one experiment of a config that must not be a sweep."""
    if not with_question and any(experiment.question for experiment in config.experiments):
        raise InputError("given and measure are for exact, simulate, run and tune; leave them out")
    if len(config.experiments) > 1:
        raise InputError("this takes one experiment, and not a sweep; give each key one value")
    return config.experiments[0]


def empty_seats(experiment: Experiment, keys: Keys) -> list[str]:
    """The seats to which the keys give no strategy."""
    seats = (s for s in experiment.game.seats if getattr(experiment.params, s) is not None)
    return [seat for seat in seats if seat not in keys and "players" not in keys]


def _sweep(key: str, *texts: str) -> str:
    """The argument that sweeps a key over these values."""
    parameters = (parameter for game in registry.GAMES.values() for parameter in game.parameters)
    if any(parameter.takes_list and parameter.name == word(key) for parameter in parameters):
        lists = ",".join(f"[{text.strip('[]')[:60]}]" for text in texts)
        return f"'{key}=[{lists}]'"
    return shlex.quote(f"{key}={','.join(text[:60] for text in texts)}")


def _with_game(game: str, keys: Keys) -> Keys:
    if not game:
        return keys
    if "game" in keys:
        raise InputError("the game is given twice; to sweep it, put commas between the names")
    if game.lower().endswith(SUFFIXES):
        raise InputError(f"{quote(game)} is a config, which goes to `pipeline run`; name a game")
    if "=" not in game or os.path.isfile(game) or names.is_formula(game):  # noqa: PTH113 (any text may come here)
        return {"game": Node(game.strip(), key="game")} | keys
    try:
        name, *words = words_of(game)
    except ValueError:
        raise InputError(f"a quote is not closed in {quote(game)}") from None
    if "=" in name and not names.is_formula(name):
        raise InputError(f"the game comes first, as in: GAME {name[:60]}")
    return overlaid(from_words(name, words), keys)


def overlaid(earlier: Keys, later: Keys) -> Keys:
    """Both sets of keys, where the later override the earlier."""
    return {key: node for key, node in earlier.items() if not _overridden(key, later)} | later


def _overridden(key: str, keys: Keys) -> bool:
    """Whether a later key of another name replaces this one, as precision does trials."""
    if key in ("trials", "precision"):
        return "trials" in keys or "precision" in keys
    return "players" in keys and bool(names.SEAT.fullmatch(key))


_COMMAND_OF_OPTION = {
    **dict.fromkeys(("--engine", "--workers", "--scheduler", "--out", "--fresh"), "run"),
    "--simplify": "strategy",
    **dict.fromkeys(("--measure", "--paired", "--of"), "simulate"),
}


def _refuse_options(words: Sequence[str]) -> None:
    for item, following in zip(words, [*words[1:], "VALUE"], strict=True):
        if command := _COMMAND_OF_OPTION.get(option := item.partition("=")[0]):
            raise InputError(
                f"{option} is an option of `pipeline {command}`, and not of this command"
            )
        if item.startswith("-"):
            pair = item.lstrip("-") if "=" in item else f"{item.lstrip('-')}={following}"
            raise InputError(
                f"no such option: {quote(item)}; if it is a parameter, write {pair[:60]}, "
                "and for the options see --help"
            )


def _from_text(key: str, text: str) -> Node:
    is_group = text.startswith("{") and ":" not in text and names.is_formula(text)  # {d8,d6}kh
    if not text.startswith(("[", "{")) or is_group or word(key) == "title":
        return Node(text)
    faults = Faults()
    with naming(key):
        listed = document.parse(f"[{text}]", "", faults)
        faults.check()
    # The brackets were added for text such as [1],[2]. One value needs none.
    assert isinstance(listed.value, list)
    return listed.value[0] if len(listed.value) == 1 else listed


def _node(value: object, depth: int) -> Node:
    if depth > MAX_DEPTH:
        raise InputError(f"the nesting is over the limit of {MAX_DEPTH} levels")
    if isinstance(value, Mapping):
        named = {
            word(str(key)): replace(
                _node(v, depth + 1), key=str(key), has_quoted_key=type(key) is str
            )
            for key, v in value.items()
        }
        if len(named) < len(value):
            raise InputError(f"two keys of {quote(str(value))} differ only in case or type")
        return Node(named)
    is_text = isinstance(value, str | bytes)
    is_numpy_scalar = getattr(value, "shape", None) == ()
    if isinstance(value, Iterable) and not is_text and not is_numpy_scalar:
        items = itertools.islice(value, MAX_EXPERIMENTS + 1)
        return Node([_node(item, depth + 1) for item in items])
    if isinstance(value, int) and abs(value) > 10**100:  # `str` refuses the very largest
        return Node("1e100")
    if inspect.isfunction(value) or isinstance(value, type):  # which a function's argument may be
        return Node(value.__qualname__)
    return Node("" if value is None else str(value).strip(), is_quoted=is_text)
