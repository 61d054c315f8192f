from typing import Literal, NamedTuple

from pipeline import End, Play, Rules

# The board of Chutes and Ladders: where a square leads.
UP = {1: 38, 4: 14, 9: 31, 21: 42, 28: 84, 36: 44, 51: 67, 71: 91, 80: 100}
DOWN = {16: 6, 48: 26, 49: 11, 56: 53, 62: 19, 64: 60, 87: 24, 93: 73, 95: 75, 98: 78}
LEADS_TO = UP | DOWN


class Board(NamedTuple):
    seat: int  # who is to spin
    squares: tuple[int, ...]  # from that seat on, in the order of play


class SnakesAndLadders(Rules):
    """Race to square 100, up the ladders and down the snakes.

    In turn, each player spins 1 to 6 and moves so many squares, and then follows any ladder or
    snake that starts there. A spin that would pass 100 is lost.
    """

    seats: Literal[1, 2, 3, 4, 5, 6, 7, 8] = 4

    default_trials = 100_000

    @property
    def outcomes(self) -> list[str]:
        return [f"player{seat}_wins" for seat in range(1, self.seats + 1) if self.seats > 1]

    @property
    def too_large_to_solve(self) -> bool:
        return self.seats > 2

    def start(self) -> Board:
        return Board(1, (0,) * self.seats)

    def step(self, board: Board, play: Play) -> Board | End:
        square, *waiting = board.squares
        play.count("spins")
        (spin,) = play.roll()
        if square + spin <= 100:
            square = LEADS_TO.get(square + spin, square + spin)
        if square == 100:
            return End(f"player{board.seat}_wins" if self.seats > 1 else None)
        return Board(board.seat % self.seats + 1, (*waiting, square))
