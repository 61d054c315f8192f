"""2-bust at the terminal, for two people or for a person and a strategy."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pipeline.dice.die import Die
from pipeline.dice.stream import LUCK_SIDES
from pipeline.games.two_bust.conditions import Situation
from pipeline.games.two_bust.params import BaseParams
from pipeline.games.two_bust.rules import Chose, Player, Rolled, ending, is_over, turn
from pipeline.support.wording import printable


@dataclass
class Sitting:
    """What `roll_die` and `player_turn` need to know, and have no argument for."""

    params: BaseParams = field(default_factory=BaseParams)
    computers: Sequence[Player | None] = (None, None)  # None where a person sits
    die: Die = field(default_factory=Die)
    luck: Die = field(default_factory=lambda: Die(LUCK_SIDES))
    mover: int = 0
    scores: list[int] = field(default_factory=lambda: [0, 0])


_sitting = Sitting()


def roll_die() -> int:
    """Roll one die."""
    return _sitting.die.roll()


def player_turn(player_name: str, other_player: str, player_score: int) -> int:
    """Play one turn, and return the player's total score."""
    computer = _sitting.computers[_sitting.mover]
    player = computer or Player(player_name, _sitting.mover + 1, _ask)
    dice = [Die(_sitting.params.sides, iter(roll_die, None)) for _ in range(_sitting.params.dice)]
    opponent = _sitting.scores[1 - _sitting.mover]
    for event in turn(_sitting.params, dice, _sitting.luck, player, player_score, opponent):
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
        play(Sitting())
    except KeyboardInterrupt:
        print()


def play(sitting: Sitting) -> None:
    """Play a game in this sitting, until it ends or the input does."""
    global _sitting
    _sitting = sitting
    try:
        _take_turns(sitting)
    except EOFError:
        print("\nThe input has ended, and the game with it.")
    finally:
        _sitting = Sitting()


def _take_turns(sitting: Sitting) -> None:
    names = [
        computer.name if computer else _ask_name(seat)
        for seat, computer in enumerate(sitting.computers, start=1)
    ]
    turns = 0
    while not is_over(sitting.params, sitting.scores, turns):
        me = sitting.mover = turns % 2
        sitting.scores[me] = player_turn(names[me], names[1 - me], sitting.scores[me])
        turns += 1
    print(ending(names, sitting.scores, turns))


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
