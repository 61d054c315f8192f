"""The parameters of 2-bust and of Pig."""

from dataclasses import dataclass

from pipeline.games.two_bust.strategies import Strategy


@dataclass(frozen=True)
class Rules:
    """The rules of the game, whoever plays it."""

    sides: int = 6
    dice: int = 3
    bust_faces: tuple[int, ...] = (2,)
    win_above: int = 18
    bust_loses: str = "score"
    equal_turns: bool = True

    @property
    def safe_faces(self) -> list[int]:
        """The faces that do not bust."""
        return [face for face in range(1, self.sides + 1) if face not in self.bust_faces]

    @property
    def top_score(self) -> int:
        """No score can be higher."""
        return self.win_above + self.dice * max(self.safe_faces)


@dataclass(frozen=True, kw_only=True)
class Params(Rules):
    """The rules and the two players."""

    player1: Strategy
    player2: Strategy
