"""2-bust at the terminal, for two people or for a person and a strategy."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pipeline.dice.die import Die
from pipeline.dice.stream import LUCK_SIDES
from pipeline.games.two_bust.conditions import Situation
from pipeline.games.two_bust.params import Rules
from pipeline.games.two_bust.rules import Chose, Player, Rolled, ending, is_over, turn
from pipeline.wording import printable


@dataclass
class Table:
    """What `roll_die` and `player_turn` need to know, and have no argument for."""

    rules: Rules = field(default_factory=Rules)
    computers: Sequence[Player | None] = (None, None)  # None where a person sits
    die: Die = field(default_factory=Die)
    luck: Die = field(default_factory=lambda: Die(LUCK_SIDES))
    mover: int = 0
    scores: list[int] = field(default_factory=lambda: [0, 0])


_table = Table()


def roll_die() -> int:
    """Roll one die."""
    return _table.die.roll()


def player_turn(player_name: str, other_player: str, player_score: int) -> int:
    """Play one turn, and return the player's total score."""
    computer = _table.computers[_table.mover]
    player = computer or Player(player_name, _table.mover + 1, _ask)
    dice = [Die(_table.rules.sides, iter(roll_die, None)) for _ in range(_table.rules.dice)]
    opponent = _table.scores[1 - _table.mover]
    for event in turn(_table.rules, dice, _table.luck, player, player_score, opponent):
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
        play(Table())
    except KeyboardInterrupt:
        print()


def play(table: Table) -> None:
    """Play a game at this table, until it ends or the input does."""
    global _table
    _table = table
    try:
        _take_turns(table)
    except EOFError:
        print("\nThe input has ended, and the game with it.")
    finally:
        _table = Table()


def _take_turns(table: Table) -> None:
    names = [
        computer.name if computer else _ask_name(seat)
        for seat, computer in enumerate(table.computers, start=1)
    ]
    turns = 0
    while not is_over(table.rules, table.scores, turns):
        me = table.mover = turns % 2
        table.scores[me] = player_turn(names[me], names[1 - me], table.scores[me])
        turns += 1
    print(ending(names, table.scores, turns))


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
