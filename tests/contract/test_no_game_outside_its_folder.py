"""What is particular to a game comes from the game, or from the stored metadata."""

import ast
import re

import pytest

from pipeline.games.registry import BY_HAND, described, find
from tests.helpers import ROOT

EVERYDAY_WORDS = {
    "sides",
    "dice",
    "rolls",
    "keep",
    "rounds",
    "action",
    "roll",
    "score",
    "commonest",
}


def words_of_the_games():
    """Dice notation is left out: configs and commands have to know a formula from a name."""
    words = set()
    for game in [*described(), *(find(name).description for name in BY_HAND.keys() - {"roll"})]:
        policy = game.policy_words["columns"] if game.policy_words else ()
        parameters = (parameter.name for parameter in game.parameters)
        strategies = (re.sub(r"_[\d.]+$| .*", "", name) for name in game.strategies)
        words |= {game.name, *parameters, *game.outcomes, *game.statistics, *policy, *strategies}
    return words - EVERYDAY_WORDS - {"random"}


def spelled(source):
    """The games' words in the names and strings of some code, but for its examples."""
    tree, examples = ast.parse(source), set()
    for node in ast.walk(tree):
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if is_docstring or (isinstance(node, ast.keyword) and node.arg == "epilog"):
            examples |= set(ast.walk(node))
    texts = [
        str(getattr(node, field, ""))
        for node in set(ast.walk(tree)) - examples
        for field in (("value",) if isinstance(node, ast.Constant) else ("id", "attr", "module"))
    ]
    text = (
        re.sub("OPTIMAL|BEST_RESPONSE", "", " ".join(texts)).lower().replace("two_bust", "two-bust")
    )
    return {word for word in words_of_the_games() if re.search(rf"\b{word}(\b|_\d)", text)}


def test_the_check_finds_a_word():
    assert spelled('wins = rows["player1_wins"]; import_("hold_at_5"); x.win_above') == {
        "player1_wins",
        "hold_at",
        "win_above",
    }


OUTSIDE = [
    p for p in ROOT.glob("pipeline/**/*.py") if not p.is_relative_to(ROOT / "pipeline/games")
]


@pytest.mark.parametrize(
    "path", sorted(OUTSIDE), ids=lambda path: f"{path.parent.name}/{path.name}"
)
def test_no_other_part_spells_a_games_words(path):
    # Any game can have these two strategies, so they are named once for all.
    named = path.stem in ("description", "perfect_play")
    allowed = {"optimal", "best_response"} if named else set()
    assert spelled(path.read_text(encoding="utf-8")) <= allowed
