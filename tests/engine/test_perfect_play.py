"""Perfect play: against every policy of small random games, and against the hand-written Pig."""

import itertools
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pipeline
from pipeline import End, InputError
from pipeline.engine.solver import policy_iteration
from tests.helpers import cases, write
from tests.rules.games import RACE, assert_engines_agree, game, policy_value, save, solved

POSITIONS, OPTIONS = 4, 3


def random_choices(seed, goals):
    """Each option rolls a d3 for one of three results. Some options only move on, at no cost."""
    pick = random.Random(seed)

    def result():
        if pick.random() < 0.55:
            return pick.randrange(POSITIONS)
        return End(pick.choice(["win", "lose", None]), gain=pick.randint(-3, 3))

    def option():
        if pick.random() < 0.3:
            return [pick.randrange(POSITIONS)], 0
        return [result() for _ in range(3)], pick.randint(0, 2)

    table = [[option() for _ in range(OPTIONS)] for _ in range(POSITIONS)]
    for at, options in enumerate(table):  # so that every position is reached, and can end
        onward = at + 1 if at + 1 < POSITIONS else End("lose", gain=1)
        options[pick.randrange(OPTIONS)] = [onward, result(), End("win", gain=-2)], 1
    seats = [pick.randint(1, len(goals)) for _ in table]

    def step(at, play):
        results, cost = play.choose(table[at], seats[at])
        play.count("cost", cost)
        return results[play.roll(1, 3)[0] - 1] if len(results) > 1 else results[0]

    return game(step, outcomes=("win", "lose"), goals=goals), seats


def worth_for(goal):
    direction, _, name = goal.rpartition(" ")

    def worth(result, counts):
        ended = result.statistics | {result.outcome: 1} if isinstance(result, End) else {}
        return (-1 if direction == "min" else 1) * (counts[name] + ended.get(name, 0))

    return worth


def achieved(one, goal):
    direction, _, name = goal.rpartition(" ")
    if not direction:
        return one.exact.chances[one.setup.outcomes.index(name)]
    mean = one.exact.distributions[one.setup.statistics.index(name)].mean
    return mean if direction == "max" else -mean


POLICIES = list(itertools.product(range(OPTIONS), repeat=POSITIONS))


@settings(max_examples=cases(100))
@given(st.integers(0, 10**6), st.sampled_from(["win", "max gain", "min gain", "min cost"]))
def test_one_seat_against_all_policies_that_end(seed, goal):
    kind, _ = random_choices(seed, [goal])
    rules = kind()
    values = [policy_value(rules, policy, worth_for(goal)) for policy in POLICIES]
    one = solved(kind)
    assert achieved(one, goal) == pytest.approx(max(v[0] for v, ends in values if ends), abs=1e-9)
    assert_engines_agree(one, count=20, step=4)


@settings(max_examples=cases(120))
@given(
    st.integers(0, 10**6),
    st.sampled_from([("win", "lose"), ("max gain", "min gain")]),
    st.sampled_from([0, 8]),
)
def test_two_seats_against_all_pairs_of_policies(monkeypatch, seed, goals, hasty_rounds):
    monkeypatch.setattr(policy_iteration, "HASTY_ROUNDS", hasty_rounds)
    kind, seats = random_choices(seed, goals)
    first, second = map(worth_for, goals)
    rules = kind()
    values = [policy_value(rules, p, lambda *move: first(*move) - second(*move)) for p in POLICIES]
    grid = np.array([v[0] for v, _ in values]).reshape((OPTIONS,) * POSITIONS)
    mine, theirs = (tuple(at for at, seat in enumerate(seats) if seat == own) for own in (1, 2))
    floor, ceiling = grid.min(theirs, keepdims=True), grid.max(mine, keepdims=True)
    ends = np.array([ends for _, ends in values]).reshape(grid.shape)
    can_settle = (ends & (floor > floor.max() - 1e-9) & (ceiling < ceiling.min() + 1e-9)).any()
    try:
        one = solved(kind)
    except InputError as error:
        assert "stall for ever" in str(error)
        assert not can_settle
    else:
        assert achieved(one, goals[0]) - achieved(one, goals[1]) == pytest.approx(
            floor.max(), abs=1e-9
        )


@pytest.mark.parametrize(
    "players",
    [
        ("optimal", "optimal"),
        ("optimal", "steady"),
        ("steady", "best_response"),
        ("best_response", "optimal"),
        ("steady", "steady"),
        ("random", "best_response"),
    ],
)
def test_race_is_the_hand_written_pig(players):
    one = solved(save(RACE), target=20, hold=8, player1=players[0], player2=players[1])
    first, second = ({"steady": "hold_turn_8", "random": "random_0.5"}.get(p, p) for p in players)
    pig = solved("pig", win_above=19, player1=first, player2=second)
    assert one.exact.chances[:2] == pytest.approx(pig.exact.chances[:2], abs=1e-12)
    assert_engines_agree(one, count=600)


def chosen(kind, **keys):
    rows = pipeline.exact(kind, table="choices", **keys).query("chosen")
    return dict(zip(rows["position"], rows["option"], strict=True))


def test_of_equal_options_the_first_that_does_not_stall_is_taken():
    ways = {
        0: {"wait": 0, "circle": 2, "slow": 1, "fast": End("win")},
        1: {"wait": 1, "on": End("win")},
    }

    def step(at, play):
        return ways[at][play.choose(ways[at])] if at in ways else 0

    assert chosen(game(step, outcomes=["win"], goals=["win"])) == {"0": "slow", "1": "on"}


@pytest.mark.parametrize(("extra", "taken"), [(0, "a"), (1, "a"), (3, "b")])
def test_options_within_1e_minus_9_are_equal(extra, taken):
    def step(at, play):
        wins = 500_000_000 + extra * (play.choose("ab") == "b")
        return End(
            "win"
            if play.roll(faces={1: wins, 0: 10**9 - wins})[0] and play.roll(1, 2)[0] == 1
            else None
        )

    assert chosen(game(step, outcomes=["win"], goals=["win"])) == {"0": taken}


def test_but_a_tiny_chance_is_still_played_for():
    def step(at, play):
        sides = play.choose([30, 20])
        return End() if play.roll(1, sides) != (1,) else End("win") if at == 14 else at + 1

    kind = game(step, outcomes=["win"], goals=["win"])
    assert solved(kind).exact.chances[0] == pytest.approx(20.0**-15, rel=1e-12, abs=0)


def test_a_player_who_is_sure_to_win_still_gets_on_with_it():
    save(RACE.replace("play.roll()", "play.roll(1, 2)").replace("at.turn >= self.hold", "0"))
    one = solved("game.py", target=26, player1="best_response", player2="steady")
    assert one.exact.chances[0] == pytest.approx(
        solved("pig sides=2 win_above=25 player1=best_response player2=always_roll").exact.chances[
            0
        ],
        abs=1e-8,
    )


def test_a_best_policy_that_never_ends_is_refused():
    def step(at, play):
        play.count("laps")
        return 0 if play.choose(["again", "stop"]) == "again" else End()

    with pytest.raises(InputError, match=r"best play never ends.*max laps"):
        solved(game(step, goals=["max laps"]))
    assert solved(game(step, goals=["min laps"])).exact.distributions[0].mean == 1


def test_so_is_a_game_in_which_whoever_moves_loses():
    def step(at, play):
        return 1 - at if play.choose(["move", "wait"], at + 1) == "wait" else End("ab"[1 - at])

    with pytest.raises(InputError, match="stall for ever"):
        solved(game(step, outcomes=["a", "b"], goals=["a", "b"]))


def test_an_answer_that_has_not_converged_is_never_returned(monkeypatch):
    monkeypatch.setattr(policy_iteration, "NOISE", -1.0)  # every option seems to gain
    with pytest.raises(InputError, match="does not converge"):
        solved(save(RACE), target=4)


def test_three_seats():
    party = {"seats": 3, "target": 8, "hold": 4}
    assert (
        "player1=random player2=random player3=random"
        in solved(game(lambda at, play: End("a"), outcomes="a", goals=["a"] * 3)).experiment.label
    )
    others = {"player1": "steady", "player3": "random"}
    best, *plain = (
        solved("pig-party", **party, **others, player2=p)
        for p in ("best_response", "steady", "random")
    )
    assert all(best.exact.chances[1] > one.exact.chances[1] + 0.01 for one in plain)
    assert_engines_agree(best, count=600)
    with pytest.raises(InputError, match="optimal is for one or two seats"):
        solved("pig-party", **party, player1="optimal")
    with pytest.raises(InputError, match="only one seat"):
        solved("pig-party", **party, players="best_response")
    with pytest.raises(InputError, match="there is no player3"):
        solved("pig-party", player3="random")


@pytest.mark.parametrize("seat", [1, 2])
@pytest.mark.parametrize(
    ("goals", "worths"),
    [
        (["mine", "theirs"], [1 / 2, 1 / 3]),  # a draw counts half
        (["max own", "max other"], [1, 0]),  # the lead
        (["min other", "max other"], [1, 3]),
    ],
)
def test_a_rivals_worth_is_what_its_choice_is_made_for(seat, goals, worths):
    def step(at, play):
        if play.choose(["draw", "risk"], seat) == "draw":
            return End(own=2, other=1)
        return End("mine" if play.roll(1, 3) == (1,) else "theirs", own=3, other=3)

    kind = game(step, outcomes=["mine", "theirs"], goals=goals[:: 1 if seat == 1 else -1])
    rows = pipeline.exact(kind, table="choices")
    assert rows["worth"].tolist() == pytest.approx(worths)
    assert rows["cost"].tolist() == pytest.approx([0, abs(worths[0] - worths[1])])
    assert rows["chosen"].tolist() == [True, False]


def test_seats_with_one_goal_play_together():
    def step(at, play):
        if play.choose(["shirk", "help"], at + 1) == "shirk":
            return End("lose")
        return End("win") if at else 1

    kind = game(step, outcomes=["win", "lose"], goals=["win", "win"])
    summary = pipeline.exact(kind, table="summary")
    assert (summary["win"].item(), "edge" in summary) == (1, False)
    assert pipeline.exact(kind, table="choices")["worth"].tolist() == [0, 1, 0, 1]


def test_a_game_without_outcomes_gives_its_statistics():
    assert pipeline.exact("tenzi", dice=1)["exact_mean"].tolist() == [1]
    assert pipeline.simulate("tenzi", dice=1, trials=10)["mean"].tolist() == [1]
    assert pipeline.run(write("{game: tenzi, dice: 1, trials: 10}"))["mean"].tolist() == [1]
    assert pipeline.exact("tenzi", dice=1, table="rates").empty
