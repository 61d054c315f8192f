"""The parameters of 2-bust and of Pig."""

from dataclasses import dataclass, fields

from pipeline.errors import InputError
from pipeline.games.two_bust.strategies import RollStrategy


@dataclass(frozen=True)
class BaseParams:
    """The parameters other than the players. The defaults are those of 2-bust."""

    sides: int = 6
    dice: int = 3
    bust_faces: tuple[int, ...] = (2,)
    win_above: int = 18
    bust_loses: str = "score"
    equal_turns: bool = True

    def __post_init__(self) -> None:
        if max(self.bust_faces, default=0) > self.sides:
            raise InputError(
                f"bust_faces has {max(self.bust_faces)}, which a die of {self.sides} sides lacks; "
                f"use faces from 1 to {self.sides}",
                key="bust_faces",
            )
        if len(self.bust_faces) == self.sides:
            raise InputError(
                "every face busts, so the game cannot end; leave a face out of bust_faces",
                key="bust_faces",
            )

    @property
    def safe_faces(self) -> list[int]:
        """The faces that do not bust."""
        return [face for face in range(1, self.sides + 1) if face not in self.bust_faces]

    @property
    def least_gain(self) -> int:
        """The fewest points from a roll that does not bust."""
        return self.dice * min(self.safe_faces)

    @property
    def attainable(self) -> list[int]:
        """The scores up to the mark that safe rolls can add up to, 0 among them."""
        gains, faces = {0}, self.safe_faces
        for _ in range(self.dice):
            gains = {gain + face for gain in gains for face in faces if gain <= self.win_above}
        scores = {0}
        for score in range(1, self.win_above + 1):
            if any(score - gain in scores for gain in gains):
                scores.add(score)
        return sorted(scores)

    @property
    def top_score(self) -> int:
        """No score can be higher."""
        return self.win_above + self.dice * max(self.safe_faces)


@dataclass(frozen=True, kw_only=True)
class Params(BaseParams):
    """All parameters, with the two players."""

    player1: RollStrategy
    player2: RollStrategy

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.player1.rule == self.player2.rule == "best_response":
            raise InputError(
                "best_response answers the other seat's strategy, so it cannot take both seats; "
                "for perfect play on both sides use optimal"
            )

    @property
    def players(self) -> tuple[RollStrategy, RollStrategy]:
        """The strategies, in the order of play."""
        return self.player1, self.player2

    @property
    def base(self) -> BaseParams:
        """The parameters without the players."""
        return BaseParams(*(getattr(self, field.name) for field in fields(BaseParams)))
