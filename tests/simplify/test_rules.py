"""A simplified rule is worth what it says, when it is pasted into the game and solved anew."""

import io
import json
import random
import textwrap

import numpy as np
import pandas as pd
import pytest

import pipeline
from pipeline.games.two_bust import chain, optimal, strategies
from pipeline.games.two_bust.params import BaseParams
from pipeline.games.two_bust.policy import tabulate
from tests.helpers import ROOT, cli, run_configs, write
from tests.rules.games import RACE, save, source

PARTY = (ROOT / "pipeline/games/shelf/pig_party.py").read_text(encoding="utf-8")
HOLDS = "hold_turn_1..21"
MAZE = """
import dataclasses
import enum
import random

from pipeline import End, Rules, strategy


class Move(enum.Enum):
    LEFT, RIGHT = 1, 2


@dataclasses.dataclass(frozen=True)
class Room:
    depth: int
    keys: frozenset = frozenset()
    weather: str = "it's dry"
    lit: bool = False
    torch: float | None = None


@dataclasses.dataclass(frozen=True)
class Bribe:
    coins: int


OPTIONS = [Move.LEFT, "wait", (1, 2), None, Bribe(7)]


def plan(seed):
    pick = random.Random(seed)
    rooms = [
        Room(
            n // 3,
            frozenset(pick.sample(range(4), pick.randint(0, 3))),
            pick.choice(["it's dry", '"wet"']),
            pick.random() < 0.5,
            pick.choice([None, n / 4]),
        )
        for n in range(15)
    ]
    ways = {}
    for n, room in enumerate(rooms):
        further = [other for other in rooms if other.depth > room.depth] + ["win", "lose"]
        offered = pick.sample(OPTIONS, pick.randint(1, 4))
        ways[room] = {o: (pick.choices(further, k=2), pick.randint(1, 3)) for o in offered}
        ways[room] |= {"wait": ([room, room], 1)} if "wait" in offered[1:] else {}
    return rooms[0], ways


START, WAYS = plan(SEED)


class Maze(Rules):
    outcomes = ("win", "lose")
    goals = (GOAL,)

    def start(self):
        return START

    def step(self, room, play):
        results, hours = WAYS[room][play.choose(list(WAYS[room]))]
        play.count("hours", hours)
        result = results[play.roll(1, 2)[0] - 1]
        return End(result) if isinstance(result, str) else result
"""


OFFERS = """
import dataclasses, enum
from decimal import Decimal
from fractions import Fraction

from pipeline import End, Rules

Marks = enum.Flag("Marks", "A B")


@dataclasses.dataclass(frozen=True)
class Word:
    text: str
    size: int = dataclasses.field(init=False, default=0)


def shown(face):
    return SHOWN


class Offers(Rules):
    goals = ("max prize",)

    def start(self):
        return 2, shown(0)

    def step(self, position, play):
        left, offer = position
        if not left or play.choose(OPTIONS) == OPTIONS[0]:
            return End(prize=max(face for face in range(21) if shown(face) == offer))
        return left - 1, shown(play.roll(1, 20)[0])
"""


def pasted(text, row):
    save(f"from pipeline import strategy\n{text}\n{textwrap.indent(row['code'], '    ')}\n", "p.py")
    return "p.py"


def test_solo_pig_does_better_than_holding_at_20():
    keys = {"seats": 1, "target": 100}
    (row,) = pipeline.exact("pig-party", table="rule", **keys).to_dict("records")
    played = pipeline.exact(pasted(PARTY, row), player1="rule_of_thumb", **keys)
    assert row["rule_worth"] == pytest.approx(played["exact_mean"].item(), rel=1e-12)
    assert row["perfect_worth"] == pytest.approx(12.545, abs=5e-4)  # Neller and Presser
    assert row["perfect_worth"] < row["rule_worth"] < 12.6
    one = pipeline.exact("pig-party", table="rule", simplify=1, **keys).iloc[0]
    assert one["rule"] == "hold if points >= 20; otherwise roll"
    assert one["rule_worth"] == pytest.approx(12.637, abs=5e-4)


@pytest.mark.parametrize("seed", range(16))
def test_a_rule_for_odd_fields_and_options_that_come_and_go(seed):
    goal, most = ("win", "min hours")[seed % 2], seed % 5
    source = MAZE.replace("SEED", str(seed)).replace("GOAL", repr(goal))
    (row,) = pipeline.exact(save(source), table="rule", simplify=most).to_dict("records")
    players = ["optimal", "rule_of_thumb"]
    found = pipeline.exact(pasted(source, row), player1=players, table="summary")
    worths = found["win" if goal == "win" else "mean_hours"].tolist()
    assert [row["perfect_worth"], row["rule_worth"]] == pytest.approx(worths, rel=1e-12)
    assert row["conditions"] <= most
    parts = row["rule"].split("; otherwise ")
    assert len(parts) == len(set(parts))
    assert row["code"].count("position") - 1 <= 3 * most


@pytest.mark.parametrize("rival", ["optimal", "steady"])
def test_the_second_seats_rule_against_its_rival(rival):
    keys = {"target": 24, "player1": rival}
    solved = "optimal" if rival == "optimal" else "best_response"
    row = pipeline.exact(save(RACE), table="rule", player2=solved, **keys).iloc[-1]
    found = pipeline.exact(pasted(RACE, row), player2=[solved, "rule_of_thumb"], **keys)
    worths = found.query("outcome == 'player2_wins'")["exact"].tolist()
    assert row[["player", "perfect_worth", "rule_worth"]].tolist() == pytest.approx([2, *worths])


@pytest.mark.parametrize("seed", range(6))
def test_a_built_in_games_rule_is_a_strategy(seed):
    pick = random.Random(seed)
    keys = {"dice": 1, "sides": pick.choice([3, 4]), "win_above": pick.randint(12, 20)}
    keys |= {"equal_turns": seed % 2 == 0, "bust_loses": "turn" if seed else "score"}
    rival = ("optimal", "hold_turn_4", "until_ahead")[seed % 3]
    solved = "optimal" if rival == "optimal" else "best_response"
    for seat, other in ((1, 2), (2, 1)):
        seats = {f"player{seat}": solved, f"player{other}": rival}
        row = pipeline.exact("pig", table="rule", **keys | seats).query(f"player == {seat}").iloc[0]
        found = pipeline.exact(
            "pig", table="summary", **keys | seats | {f"player{seat}": row["code"]}
        )
        share = found[f"player{seat}_wins"] + found["tie"] / 2
        assert row["rule_worth"] == pytest.approx(share.item(), rel=1e-12)
        held = pipeline.exact("pig", table="summary", **keys | seats | {f"player{seat}": HOLDS})
        best_hold = (held[f"player{seat}_wins"] + held["tie"] / 2).max()
        assert best_hold - 1e-9 <= row["rule_worth"] <= row["perfect_worth"] + 1e-9


@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize("loses", ["score", "turn"])
def test_what_a_script_loses_is_its_visits_times_its_costs(loses, seat):
    params = BaseParams(dice=1, win_above=14, bust_loses=loses)
    perfect = optimal.perfect_play(params)
    script = tabulate(strategies.read("hold_turn_5")[0], params, seat + 1)
    exact, visits = chain.with_choices([script, perfect[1 - seat]][:: 1 - 2 * seat], params, seat)
    best, _ = chain.with_choices(perfect, params, seat)
    lead, total = optimal.lead_of_rolling(params, None, seat), np.subtract(*np.ogrid[:15, :15])
    costs = np.where(total >= 5, lead, -lead).clip(min=0) * (total > 0)
    loss = np.subtract(best.chances, exact.chances)
    assert (visits * costs).sum() == pytest.approx(loss[seat] + loss[2] / 2)


def test_varied_options_give_the_decisions_that_matter_most():
    rows, choices = (pipeline.exact("shut-the-box", table=table) for table in ("rule", "choices"))
    assert rows["rule"].isna().all()
    assert (rows["visits"] * rows["cost"]).is_monotonic_decreasing
    assert rows.loc[0, ["option", "visits"]].tolist() == ["(1, 8)", pytest.approx(4 / 36 * 4 / 36)]
    assert not rows["option"].str.endswith(",)").any()  # a single tile is nearly always best
    for row in rows.itertuples():
        own = choices[choices["position"] == row.position].set_index("option")
        assert own["chosen"][row.option]
        assert row.cost == own["cost"][row.next_best] == own["cost"][own["cost"] > 0].min()


@pytest.mark.parametrize(
    ("words", "most"),
    [
        (["--simplify"], 3),
        (["--simplify", "1"], 1),
        (["--simplify=0"], 0),
        (["--table", "rule"], 3),
    ],
)
def test_the_option_may_have_a_number(words, most):
    printed = cli(
        "strategy", *words, "pig-party", "seats=1", "target=70", "--format", "json"
    ).stdout
    assert [row["conditions"] for row in json.loads(printed)] == [most]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("strategy pig-party --simplify 11", "simplify: "),
        ("strategy pig-party --simplify 1,2", "simplify: "),
        ("strategy pig-party --table rates", "takes policy, choices, or rule"),
        ("strategy pig-party --table choices --simplify", "is for the table rule"),
        ("exact pig-party --table rule --simplify 1", "is an option of `pipeline strategy`"),
        ("exact craps --table rule", "no choices"),
        ("exact two-bust players=optimal --table choices", "ask for policy"),
        ("simulate craps --table choices", "comes from `pipeline strategy`"),
    ],
)
def test_refusals(words, said):
    assert said in cli(*words.split(), status=2).stderr


@pytest.mark.parametrize("command", ["strategy", "exact"])
def test_choices_are_sorted(command):
    printed = cli(command, save(RACE), "--table", "choices", "--format", "csv").stdout
    rows = pd.read_csv(io.StringIO(printed))
    order = rows[["player", "banked", "opponent", "turn"]].to_numpy().tolist()
    assert order == sorted(order)
    assert rows["option"].tolist() == ["roll", "hold"] * (len(rows) // 2)


def test_a_run_stores_the_same_rule():
    run_configs(write("{game: pig-party, seats: 1, target: 50, player1: optimal, trials: 9}"))
    again = pipeline.exact("pig-party", seats=1, target=50, table="rule")
    assert pipeline.load(table="rule").drop(columns="config").equals(again)


def offers(shown="face", options='("take", "next")'):
    return OFFERS.replace("SHOWN", shown).replace("OPTIONS", options)


@pytest.mark.parametrize(
    "shown",
    [
        "face or None",
        "Fraction(face, 3)",
        "Decimal(face) / 10",
        "(face % 10, Marks(3 * (face > 10)))",
    ],
)
def test_a_number_is_bounded_whatever_its_class(shown):
    (row,) = pipeline.exact(save(offers(shown)), table="rule", simplify=1).to_dict("records")
    played = pipeline.exact(pasted(offers(shown), row), player1="rule_of_thumb")
    assert row["rule_worth"] == pytest.approx(played["exact_mean"].item())
    if "Marks" not in shown:  # of which no member has a name
        assert row["rule_worth"] == pytest.approx(row["perfect_worth"])


def test_an_option_that_its_fields_do_not_make_gets_no_code():
    game = save(offers(options='(Word("take"), Word("next"))'))
    assert pipeline.exact(game, table="rule")["code"].isna().all()


@pytest.mark.parametrize(
    ("wins", "best"),
    [
        ("play.chance(play.choose([0.3, 0.6]))", "0.6"),
        ("6 in play.roll(play.choose([1, 2]))", "2"),
        ("1 in play.draw([1, 2, 3], play.choose([1, 2]))[0]", "2"),
    ],
)
def test_a_choice_may_be_the_argument_of_a_roll(wins, best):
    game = save(source(f'return End("win" if {wins} else "lose")', 'goals = ("win",)'))
    assert pipeline.exact(game, table="choices").query("chosen")["option"].tolist() == [best]
    assert pipeline.exact(game, table="rule")["rule"].item() == f"always {best}"


def test_options_that_are_worth_the_same_may_still_stall():
    step = 'return End("win") if play.choose(range(20)) == 19 else "again"'
    game = save(source(step, 'goals = ("win",)'))
    assert "does not stall" in pipeline.exact(game, table="rule")["rule"].item()


def test_an_even_games_worth_is_zero_and_no_rounding_error():
    step = """
        pips = 4 if play.choose(["fix", "roll"], 2 if position else 1) == "fix" else play.roll()[0]
        return End(a=position, b=pips) if position else pips
    """
    game = save(source(step, 'outcomes = ()\ngoals = ("min a", "min b")'))
    rows = pipeline.exact(game, table="rule")
    assert rows[["rule_worth", "perfect_worth"]].to_numpy().tolist() == [[0, 0], [0, 0]]
    assert pipeline.exact(game, table="summary")["edge"].item() == 0
