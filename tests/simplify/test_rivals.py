"""A rule to remember holds against a rival who errs, and claims no more than was checked."""

import html
import shutil
import textwrap
from pathlib import Path

import pytest

import pipeline
from tests.helpers import ROOT, cli, run_configs, write
from tests.rules.games import RACE, save

MATCHES = """
from typing import NamedTuple

from pipeline import End, Rules, strategy


class Pile(NamedTuple):
    mover: int
    matches: int  # still on the <b>table


class Matches(Rules):
    pile: int = 12
    outcomes = goals = ("first", "second")

    def start(self):
        return Pile(1, self.pile)

    def step(self, pile, play):
        taken = play.choose([1, 2, "die"], player=pile.mover)
        left = pile.matches - (play.roll(1, 4)[0] if taken == "die" else taken)
        return Pile(3 - pile.mover, left) if left > 0 else End(self.outcomes[pile.mover - 1])
"""
PENALTY = """
from pipeline import End, Rules, strategy


class Penalty(Rules):
    sides: int = 2
    outcomes = ("goal", "save", "whistle")
    goals = ("goal", "save")

    def step(self, dive, play):
        if dive is None:
            return play.choose(range(self.sides), player=2)
        shot = play.choose(range(self.sides), player=1)
        if play.chance(0.1):
            return End("whistle")
        return End("goal" if play.chance(0.2 if shot == dive else 0.8) else "save")
"""
PURSE = """
from pipeline import End, Rules


class Purse(Rules):
    goals = ("max coins",)

    def start(self):
        return 0, frozenset(), True

    def step(self, position, play):
        coins, seen, may_beg = position
        move = play.choose(["roll", "stop", "beg"] if may_beg else ["roll", "stop"])
        if move != "roll":
            return End(coins=coins) if move == "stop" else (coins + 1, seen, False)
        (face,) = play.roll()
        return End(coins=-2) if face in seen else (coins + face, seen | {face}, may_beg)
"""


def pasted(text, row):
    code = textwrap.indent(row["code"], "    ")
    return save(f"from pipeline import strategy\n{text}\n{code}\n", "pasted.py")


def printed(*words):
    return " ".join(cli("strategy", *words).stdout.split())


def page():
    cli("report")
    return Path("results/report/index.html").read_text(encoding="utf-8")


def test_a_rule_covers_positions_that_a_perfect_rival_avoids():
    rows = pipeline.exact(save(MATCHES), table="rule")
    # At 3, taking 1 or 2 loses for certain, and the die wins half the time.
    assert set(rows["rule"]) == {"2 if matches <= 2; otherwise die if matches <= 3; otherwise 1"}
    assert rows["mistakes"].tolist() == [0, 0]
    said = printed(save(MATCHES), "--simplify")
    assert said.count("optimal as player 1 or 2: 2 if") == said.count("It is perfect") == 1
    assert "matches: still on the <b>table." in said


def test_a_rule_answers_every_move_of_the_rival():
    row = pipeline.exact(save(PENALTY), table="rule").iloc[0]
    found = pipeline.exact(pasted(PENALTY, row), player1="rule_of_thumb", player2="random")
    assert found.set_index("outcome")["exact"]["goal"] == pytest.approx(0.9 * 0.8)
    assert row["rule_worth_vs_random"] == pytest.approx(0.9 * 0.8 + 0.1 / 2)


def test_a_rule_that_only_beats_a_perfect_rival_is_not_called_perfect():
    row = pipeline.exact(save(PENALTY), table="rule", simplify=0).iloc[0]
    assert row["rule_worth"] == pytest.approx(row["perfect_worth"])
    assert row[["mistakes", "positions"]].tolist() == [1, 2]
    shooter, keeper = printed(save(PENALTY), "--simplify", "0").split("optimal as player 2")
    assert "It is perfect" not in shooter
    assert "77.000% 77.000% 50.000% 77.000% 1 of 2" in shooter
    assert "It is perfect" in keeper


def test_decisions_too_cover_every_move_of_the_rival():
    rows = pipeline.exact(save(PENALTY.replace("==", "!=")), sides=13, table="rule")
    assert rows.query("player == 1")["position"].nunique() == 10


@pytest.mark.parametrize("seat", [1, 2])
@pytest.mark.parametrize(("text", "keys"), [(MATCHES, {}), (RACE, {"target": 24})], ids="ab")
def test_the_worths_against_a_random_rival_are_those_of_seating_it(text, keys, seat):
    row = pipeline.exact(save(text), table="rule", players="optimal", **keys).iloc[seat - 1]
    seats = {f"player{seat}": ["rule_of_thumb", "best_response"], f"player{3 - seat}": "random"}
    found = pipeline.exact(pasted(text, row), table="summary", **keys | seats)
    worths = row[["rule_worth_vs_random", "best_worth_vs_random"]].tolist()
    assert found[row["measure"].removeprefix("chance of ")].tolist() == pytest.approx(worths)


@pytest.mark.parametrize("seat", [1, 2])
def test_the_same_holds_for_pig(seat):
    keys = {"sides": 4, "win_above": 20, "equal_turns": True}
    row = pipeline.exact("pig", table="rule", players="optimal", **keys).iloc[seat - 1]
    seats = {f"player{seat}": [row["code"], "best_response"], f"player{3 - seat}": "random_0.5"}
    found = pipeline.exact("pig", table="summary", **keys | seats)
    worths = row[["rule_worth_vs_random", "best_worth_vs_random"]].tolist()
    assert (found[f"player{seat}_wins"] + found["tie"] / 2).tolist() == pytest.approx(worths)
    for name in ("turn_total", "score", "opponent", "banked"):
        assert (f"{name}: " in row["variables"]) == (name in row["rule"])


@pytest.mark.parametrize("most", range(2, 6))
def test_no_line_is_given_twice(most):
    (row,) = pipeline.exact(save(PURSE), table="rule", simplify=most).to_dict("records")
    parts = row["rule"].split("; otherwise ")
    assert len(parts) == len(set(parts))
    assert row["code"].count('"beg" in options') == 1
    played = pipeline.exact(pasted(PURSE, row), player1="rule_of_thumb")
    assert row["rule_worth"] == pytest.approx(played["exact_mean"].item())


def test_the_page_gives_a_shared_rule_once():
    save(MATCHES, "configs/matches.py")
    games = (
        "[{game: two-bust, win_above: [10, 14, 18], players: optimal}, "
        "{game: matches.py, pile: [9, 12]}]"
    )
    run_configs(write(f"trials: 100\nexperiments: {games}"))
    text = page()
    assert text.count("always roll") == 1
    assert "optimal as player 1 or 2, in the 6 cases below" in text
    assert "<b>table" not in text
    assert "matches: still on the <b>table." in html.unescape(text)


def test_a_rule_of_format_4_is_not_called_perfect():
    shutil.copytree(ROOT / "tests/fixtures/format-4", "results")
    text = page()
    assert "It is perfect" not in text
    assert "It was not checked at every position" in text
