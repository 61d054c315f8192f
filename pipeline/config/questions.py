"""Reads the keys `given`, `measure` and `paired`. A game's parameter of such a name comes first."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from pipeline.config import sweep
from pipeline.config.document import Node
from pipeline.config.experiment import Config, Faults
from pipeline.description import GIVEN, NO_OUTCOME, PAIRED
from pipeline.errors import InputError, naming, quote
from pipeline.games.definition import Definition
from pipeline.games.parameters import Flag, Named, Parameter
from pipeline.questions import question
from pipeline.store import columns
from pipeline.support.expressions import Expression
from pipeline.support.notation import word

MEASURE = "measure"
KEYS = (GIVEN, MEASURE, PAIRED)
# The keys of the options, which no parameter can have.
OPTIONS = MEASURE_OPTION, PAIRED_OPTION = "--measure", "--paired"
MAX_MEASURES = 50

_TAKEN = {*columns.FIXED["trials"], NO_OUTCOME, question.ALL}
_FORM = "write NAME = EXPRESSION, as in 'long_win = win and rolls > 5'"


@dataclass(frozen=True)
class _Condition(Parameter):
    """A condition on the trials, which may name these measures."""

    measures: question.Measures = field(compare=False, default_factory=dict)

    def read(self, text: str, named: Named) -> Sequence[Expression | None]:
        return [question.condition(text, self.measures)]


def node_of(key: str, game: Definition, keys: Mapping[str, Node]) -> Node | None:
    """The value of one of our `KEYS`, unless it belongs to a parameter of the game."""
    is_theirs = any(key in (word(p.name), word(p.alias)) for p in game.parameters)
    return None if is_theirs else keys.get(key)


def conditions(node: Node, measures: question.Measures) -> list[Expression | None]:
    """Each condition that `given` lists. None stands for every trial."""
    return sweep.values(node, _Condition(GIVEN, None, "", measures), {})


def pairing(game: Definition, keys: Mapping[str, Node]) -> Node | None:
    """The key or the option that says whether a game's variants are paired."""
    if (option := keys.get(PAIRED_OPTION)) and not node_of(PAIRED, game, {PAIRED: option}):
        raise InputError(f"{game.name} has a parameter {PAIRED}; rename it, to use --paired")
    return option or node_of(PAIRED, game, keys)


def is_paired(node: Node) -> bool:
    """Whether `paired` says yes."""
    return Flag(PAIRED, False, "").read(sweep.text_of(node), {})[0]


def measures(nodes: Iterable[Node], faults: Faults) -> dict[str, Expression]:
    """The measures that some keys define, in order. Each may name those before it."""
    found: dict[str, Expression] = {}
    texts: dict[str, str] = {}
    for node in dict.fromkeys(nodes):
        with faults.noting(node.place, MEASURE):
            for name, text, place in _definitions(node):
                if texts.get(word(name)) != text:
                    with faults.noting(place, MEASURE), naming(name[:60]):
                        found[name] = _measure(name, text, found)
                texts[word(name)] = text
    return found


def _measure(name: str, text: str, earlier: question.Measures) -> Expression:
    if not name.isidentifier() or word(name) in _TAKEN:
        raise InputError("a measure cannot have this name; use another, of letters, digits and _")
    if word(name) in map(word, earlier):
        raise InputError("two measures have this name; rename one")
    if len(earlier) == MAX_MEASURES:
        raise InputError(f"this is over the limit of {MAX_MEASURES} measures for a game")
    return question.measure(text, earlier)


def _definitions(node: Node) -> Iterator[tuple[str, str, str]]:
    """The name, text and place of each measure: in a mapping, or in texts with an equals sign."""
    if isinstance(node.value, dict):
        yield from ((n.key, sweep.text_of(n), n.place) for n in node.value.values())
        return
    for item in node.value if isinstance(node.value, list) else [node]:
        name, equals, text = (written := sweep.text_of(item)).partition("=")
        if not equals or text.startswith("=") or name.endswith(("<", ">", "!")) or not name.strip():
            raise InputError(f"{quote(written)} has no name; {_FORM}")
        yield name.strip(), text.strip(), item.place


def with_pair(config: Config, pair: Sequence[str]) -> Config:
    """The config, with each experiment also asked for the table `joint` of a pair, if any."""
    if not pair:
        return config
    asked = (replace(e, question=replace(e.question, pair=tuple(pair))) for e in config.experiments)
    return replace(config, experiments=list(asked))
