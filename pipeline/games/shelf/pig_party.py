from typing import Literal, NamedTuple

from pipeline import End, Play, Rules, strategy


class Turn(NamedTuple):
    seat: int
    scores: tuple[int, ...]  # banked, by seat
    points: int = 0  # of this turn


class PigParty(Rules):
    """Pig for one to eight: roll as often as you dare, but a 1 loses the turn's points."""

    seats: Literal[1, 2, 3, 4, 5, 6, 7, 8] = 2
    target: int = 30  # between two perfect players, holding pays only from about 40
    head_start: int = 0  # for each seat after the first
    hold: int = 20  # for the strategy steady

    default_strategy = "steady"

    @property
    def outcomes(self) -> list[str]:
        return [f"player{seat}_wins" for seat in range(1, self.seats + 1) if self.seats > 1]

    @property
    def goals(self) -> list[str]:
        return self.outcomes or ["min turns"]

    @property
    def too_large_to_solve(self) -> bool:
        return self.seats > 4 and self.target >= 30

    def start(self) -> Turn:
        return Turn(1, (0,) + (self.head_start,) * (self.seats - 1))

    def step(self, turn: Turn, play: Play) -> Turn | End:
        seat, scores, points = turn
        if not points:
            play.count("turns")
        elif play.choose(("roll", "hold"), player=seat) == "hold":
            banked = (*scores[: seat - 1], scores[seat - 1] + points, *scores[seat:])
            return Turn(seat % self.seats + 1, banked)
        (face,) = play.roll()
        if face == 1:
            return Turn(seat % self.seats + 1, scores)
        if scores[seat - 1] + points + face >= self.target:
            return End(f"player{seat}_wins" if self.seats > 1 else None)
        return Turn(seat, scores, points + face)

    @strategy
    def steady(self, turn: Turn, options: tuple[str, ...]) -> str:
        """Holds once the turn is worth `hold` points."""
        return "hold" if turn.points >= self.hold else "roll"
