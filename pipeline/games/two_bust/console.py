"""2-bust at the terminal, for two people or for a person and a strategy."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pipeline.dice.die import Die
from pipeline.dice.stream import LUCK_SIDES
from pipeline.games.two_bust.conditions import Situation
from pipeline.games.two_bust.params import BaseParams
from pipeline.games.two_bust.rules import Chose, Contestant, Rolled, ending, is_over, turn
from pipeline.support.wording import printable


@dataclass
class Match:
    """The game in progress. It is global because `roll_die` and `player_turn` cannot take it."""

    params: BaseParams = field(default_factory=BaseParams)
    computers: Sequence[Contestant | None] = (None, None)  # None where a person sits
    die: Die = field(default_factory=Die)
    luck: Die = field(default_factory=lambda: Die(LUCK_SIDES))
    mover: int = 0
    scores: list[int] = field(default_factory=lambda: [0, 0])


_match = Match()


def roll_die() -> int:
    """Roll one die."""
    return _match.die.roll()


def player_turn(player_name: str, other_player: str, player_score: int) -> int:
    """Play one turn, and return the player's total score."""
    computer = _match.computers[_match.mover]
    player = computer or Contestant(player_name, _match.mover + 1, _ask)
    dice = [Die(_match.params.sides, iter(roll_die, None)) for _ in range(_match.params.dice)]
    opponent = _match.scores[1 - _match.mover]
    for event in turn(_match.params, dice, _match.luck, player, player_score, opponent):
        if computer or not isinstance(event, Chose):
            print(event)
        if isinstance(event, Rolled):
            player_score = event.score
            if event.bust_face and not computer:
                input("Press <enter> to continue ...")
    return player_score


def main() -> None:
    """Play a game of 2-bust between two people."""
    try:
        play(Match())
    except KeyboardInterrupt:
        print()


def play(match: Match) -> None:
    """Play a game until it is over or the input ends."""
    global _match
    _match = match
    try:
        _take_turns(match)
    except EOFError:
        print("\nThe input has ended, and the game with it.")
    finally:
        _match = Match()


def _take_turns(match: Match) -> None:
    names = [
        computer.name if computer else _ask_name(seat)
        for seat, computer in enumerate(match.computers, start=1)
    ]
    turns = 0
    while not is_over(match.params, match.scores, turns):
        me = match.mover = turns % 2
        match.scores[me] = player_turn(names[me], names[1 - me], match.scores[me])
        turns += 1
    print(ending(names, match.scores, turns))


def _ask_name(seat: int) -> str:
    name = input(f"Enter the {'first' if seat == 1 else 'second'} player name: ")
    return printable(name.strip()) or f"Player {seat}"


def _ask(situation: Situation, luck: int) -> bool:
    while True:
        answer = input("(p)ass or (r)oll? ").strip().lower()
        if answer in ("r", "roll", "p", "pass"):
            return answer.startswith("r")
        print("Please answer p to pass or r to roll.")


if __name__ == "__main__":
    main()
