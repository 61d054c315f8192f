"""Values of different classes are different positions, options and faces."""

import enum
from dataclasses import dataclass
from typing import NamedTuple

import pytest

import pipeline
from pipeline import End, strategy
from tests.rules.games import assert_engines_agree, game, solved


class Attack(NamedTuple):
    hp: int


class Defend(NamedTuple):
    hp: int


class Suit(enum.IntEnum):
    CLUBS = 1


@dataclass(frozen=True)
class Box:
    held: object


PAIRS = [(Attack(1), Defend(1)), (Attack(1), (1,)), (Suit.CLUBS, 1)]
WRAPS = [lambda x: x, lambda x: (0, (x,)), Box, lambda x: frozenset([x, "a"]), lambda x: Box((x,))]


def chance(kind, **keys):
    assert_engines_agree(solved(kind, **keys), count=60, step=5)
    return pipeline.exact(kind, **keys)["exact_fraction"][0]


@pytest.mark.parametrize("wrap", WRAPS)
@pytest.mark.parametrize(("first", "second"), PAIRS)
def test_positions_and_faces(first, second, wrap):
    first, second = wrap(first), wrap(second)

    def by_position(at, play):
        if at == 0:
            return first if play.roll() == (6,) else second
        return End("win" if at is first else None)

    def by_face(at, play):
        return End("win" if play.roll(faces=[first, second, second])[0] is first else None)

    assert chance(game(by_position, outcomes=["win"])) == "1/6"
    assert chance(game(by_face, outcomes=["win"])) == "1/3"


def test_a_die_does_not_get_the_faces_of_an_equal_one():
    def step(at, play):
        play.roll(faces=[1, 0])
        return End("win" if play.roll(faces=[True, False])[0] is True else None)

    assert chance(game(step, outcomes=["win"])) == "1/2"


def test_options():
    def step(at, play):
        return End("win" if isinstance(play.choose([Attack(1), Defend(1)]), Defend) else None)

    players = {
        "shy": strategy(lambda self, at, options: Defend(1)),
        "vague": strategy(lambda self, at, options: (1,)),
    }
    kind = game(step, outcomes=["win"], goals=["win"], **players)
    assert chance(kind, player1="shy") == "1"
    with pytest.raises(pipeline.InputError, match="could be any of"):
        pipeline.exact(kind, player1="vague")
