"""The rules of 2-bust and of Pig, on `Die` objects.

A turn starts with a compulsory roll. A bust face costs the player's points and ends the turn.
Otherwise the faces are added to the score; above the mark the turn ends, and below it the player
chooses to roll again or to pass. Once a player is above the mark, the higher score wins.
"""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass

from pipeline.dice.die import Die
from pipeline.games.definition import Ending
from pipeline.games.two_bust.conditions import Situation
from pipeline.games.two_bust.params import BaseParams
from pipeline.support.wording import listing


@dataclass(frozen=True)
class Contestant:
    """A person or a strategy. `rolls_again` takes the situation and the face of the luck die."""

    name: str
    seat: int
    rolls_again: Callable[[Situation, int], bool]


@dataclass(frozen=True)
class TurnBegan:
    """A player takes the dice."""

    name: str

    def __str__(self) -> str:
        return f"\n*******{self.name}'s turn********\n"


@dataclass(frozen=True)
class Rolled:
    """A roll, and the score that it leaves."""

    name: str
    faces: list[int]
    bust_face: int | None
    score: int

    def __str__(self) -> str:
        bust = f"{self.name} got at least one {self.bust_face}.\n" if self.bust_face else ""
        return f"Scores: {listing(self.faces)}.\n{bust}{self.name}'s score: {self.score}"


@dataclass(frozen=True)
class Chose:
    """A player's choice to roll again or to pass."""

    name: str
    rolls_again: bool

    def __str__(self) -> str:
        return f"{self.name} {'rolls again' if self.rolls_again else 'passes'}."


def turn(
    params: BaseParams,
    dice: Sequence[Die],
    luck: Die,
    player: Contestant,
    score: int,
    opponent: int,
) -> Generator[object, None, int]:
    """One turn. It returns the player's new score."""
    yield TurnBegan(player.name)
    turn_total = turn_rolls = 0
    while True:
        faces = [die.roll() for die in dice]
        luck.roll()
        if busts := [face for face in faces if face in params.bust_faces]:
            score = score - turn_total if params.bust_loses == "turn" else 0
            yield Rolled(player.name, faces, busts[0], score)
            return score

        score += sum(faces)
        turn_total += sum(faces)
        turn_rolls += 1
        yield Rolled(player.name, faces, None, score)
        if score > params.win_above:
            return score

        situation = Situation(
            score, opponent, turn_total, turn_rolls, player.seat, params.win_above
        )
        again = player.rolls_again(situation, luck.get_value())
        yield Chose(player.name, again)
        if not again:
            return score


def is_over(params: BaseParams, scores: Sequence[int], turns: int) -> bool:
    """Whether the game has ended, after so many turns of either player."""
    round_is_complete = turns % 2 == 0
    return max(scores) > params.win_above and (round_is_complete or not params.equal_turns)


def ending(names: Sequence[str], scores: Sequence[int], turns: int) -> Ending:
    """Who has won."""
    statistics = ((turns + 1) // 2, *scores)
    if scores[0] == scores[1]:
        lines = [f"{name}: {score} scores" for name, score in zip(names, scores, strict=True)]
        return Ending("tie", statistics, "\n".join(["\nBoth players got the same score", *lines]))
    winner = 0 if scores[0] > scores[1] else 1
    text = f"\n{names[winner]} wins with a score of {scores[winner]}"
    return Ending(f"player{winner + 1}_wins", statistics, text)


def game(
    params: BaseParams, dice: Sequence[Die], luck: Die, players: Sequence[Contestant]
) -> Iterator[object]:
    """A whole game."""
    scores, turns = [0, 0], 0
    while not is_over(params, scores, turns):
        me, other = turns % 2, 1 - turns % 2
        scores[me] = yield from turn(params, dice, luck, players[me], scores[me], scores[other])
        turns += 1
    yield ending([player.name for player in players], scores, turns)
