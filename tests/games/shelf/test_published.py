"""The games that come with the package, against published figures and the hand-written chains."""

from fractions import Fraction
from pathlib import Path

import pytest

import pipeline
from pipeline.games import registry
from pipeline.games.shelf.risk import Risk
from pipeline.games.starters.two_bust import TwoBust
from pipeline.games.starters.yahtzee import Yahtzee
from tests.helpers import cli, python
from tests.rules.games import solved


def mean(label, **keys):
    return pipeline.exact(label, table="statistics", **keys)


def test_the_textbook_fractions():
    assert pipeline.exact("craps")["exact_fraction"][0] == "244/495"
    assert mean("craps")["exact_fraction"].item() == "557/165"
    assert mean("chuck-a-luck")["exact_fraction"].item() == "-17/216"


def test_risk():
    """From Osborne, "Markov Chains for the RISK Board Game Revisited"."""
    battles = {(1, 1): 0.417, (3, 2): 0.656, (5, 5): 0.506, (10, 10): 0.568}
    for (a, d), chance in battles.items():
        assert round(pipeline.exact("risk", attackers=a, defenders=d)["exact"][0], 3) == chance


def test_one_roll_of_risk():
    """From the same: three dice against two cost the attacker no army, one or two."""

    class OneRoll(Risk):
        def step(self, armies, play):
            return pipeline.End(lost=10 - super().step(armies, play)[0])

    chances = solved(OneRoll).exact.distributions[0].chances
    assert chances == pytest.approx([2890 / 7776, 2611 / 7776, 2275 / 7776], abs=1e-15)


def test_tenzi():
    """From a separately written solver."""
    means = mean("tenzi", keep=["named_face", "first_choice", "most_common"])["exact_mean"]
    assert means.round(6).tolist() == [16.564849, 15.348482, 15.294399]


def test_shut_the_box():
    """From durangobill.com/ShutTheBoxExtra/STBstats.txt."""
    chances = pipeline.exact("shut-the-box", one_die=[False, True])["exact"]
    assert chances.round(6).tolist() == [0.071432, 0.097614]


@pytest.mark.parametrize(
    ("pattern", "fraction"),
    [
        ("large_straight", "319695199/1224440064"),
        ("small_straight", "753572225/1224440064"),
        ("full_house", "5485535/15116544"),
        ("three_alike", "234053/314928"),
        ("four_alike", "2197897/7558272"),
        ("five_alike", "347897/7558272"),
    ],
)
def test_a_turn_of_yahtzee(pattern, fraction):
    """The last is OEIS A096256, and the others are from a separately written solver."""
    row = pipeline.exact("yahtzee-turn", pattern=pattern).iloc[0]
    assert (row["exact_fraction"], row["exact"]) == (
        fraction,
        pytest.approx(Fraction(fraction), abs=1e-15),
    )


def test_pig_party():
    """From Neller's Pig exercises; and from a separately written solver."""
    assert (
        round(mean("pig-party seats=1 target=100 player1=steady")["exact_mean"].item(), 3) == 12.637
    )
    assert pipeline.exact("pig-party players=optimal")["exact"][0] == pytest.approx(
        0.567914744493, abs=1e-12
    )


def assert_same_answers(ours, theirs):
    assert ours.exact.chances == pytest.approx(theirs.exact.chances, abs=1e-12)
    for name, law in zip(theirs.setup.statistics, theirs.exact.distributions, strict=True):
        own = ours.exact.distributions[ours.setup.statistics.index(name)]
        chances = dict(zip(own.listed.tolist(), own.chances, strict=True))
        assert [chances.get(value, 0) for value in law.listed] == pytest.approx(
            law.chances, abs=1e-12
        )
        assert own.mean == pytest.approx(law.mean, rel=1e-12)


@pytest.mark.parametrize("keep", ["most_common", "first_choice", "named_face"])
@pytest.mark.parametrize(("sides", "dice", "rolls"), [(6, 5, 3), (20, 4, 9), (2, 12, 4), (7, 1, 2)])
def test_yahtzee_as_rules_is_the_hand_written_one(sides, dice, rolls, keep):
    keys = {"sides": sides, "dice": dice, "rolls": rolls, "keep": keep}
    assert_same_answers(solved(Yahtzee, **keys), solved("yahtzee", **keys))


@pytest.mark.parametrize(
    "keys",
    [{}, {"equal_turns": False}, {"bust_loses": "turn"}, {"sides": 8, "dice": 2, "win_above": 25}],
    ids=str,
)
@pytest.mark.parametrize(
    "players", [("always_roll", "cautious"), ("random", "always_roll"), ("optimal", "optimal")]
)
def test_two_bust_as_rules_is_the_hand_written_one(keys, players):
    first, second = ({"cautious": "hold_at_15", "random": "random_0.5"}.get(p, p) for p in players)
    ours = solved(TwoBust, **keys, player1=players[0], player2=players[1])
    assert_same_answers(ours, solved("two-bust", **keys, player1=first, player2=second))


@pytest.mark.parametrize("name", ["two-bust", "yahtzee", "pig", "chuck-a-luck", "Shut the Box"])
def test_init_copies_a_game_out_under_a_name_of_its_own(name):
    cli("init", "--game", name)
    (config,), (rules,) = Path("configs").glob("*.yaml"), Path("configs").glob("*.py")
    if name != "pig":
        assert pipeline.exact(rules)["exact"].tolist() == pytest.approx(
            pipeline.exact(name)["exact"].tolist()
        )
        config.write_text(config.read_text().replace("\n# ", "\n").replace("\nAny", "\n# Any"))
        assert set(pipeline.run("configs")["game"]) == {config.stem}
    assert config.stem.startswith("my-")
    rules.write_text("mine")
    assert "Kept" in cli("init", "--game", name).stdout
    assert rules.read_text() == "mine"


def test_an_unknown_key_or_game_points_to_init():
    assert (
        "pipeline init --game two-bust" in cli("exact", "two-bust", "head_start=3", status=2).stderr
    )
    assert "pipeline init --game" in cli("exact", "liars-dice", status=2).stderr


def test_the_shelf_is_listed_but_not_loaded_before_it_is_asked_for():
    listed = cli("games").stdout
    assert all(f"\n{name}: " in listed for name in registry.shelved())
    assert len(registry.shelved()) == 12 + len(registry.BY_HAND)
    loaded = python("import pipeline, sys; pipeline.exact('yahtzee'); print(*sys.modules)").stdout
    assert "pipeline.games.shelf" in loaded
    assert "pipeline.games.shelf." not in loaded
