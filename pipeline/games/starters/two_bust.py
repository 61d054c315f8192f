from typing import Literal, NamedTuple

from pipeline import End, Play, Rules, strategy


class Turn(NamedTuple):
    seat: int = 1
    score: int = 0  # the mover's, with this turn's points
    opponent: int = 0
    safe: int = 0  # what a bust would leave of the score
    has_rolled: bool = False


class TwoBust(Rules):
    """Two players race past 18 with three dice; any 2 wipes out the roller's score."""

    sides: int = 6
    dice: int = 3
    bust_face: int = 2
    win_above: int = 18
    bust_loses: Literal["score", "turn"] = "score"
    equal_turns: bool = True
    hold: int = 15  # for the strategy cautious

    outcomes = ("player1_wins", "player2_wins", "tie")
    goals = ("player1_wins", "player2_wins")

    def start(self) -> Turn:
        return Turn()

    def step(self, turn: Turn, play: Play) -> Turn | End:
        if turn.seat == 1 and not turn.has_rolled:
            play.count("rounds")
        if turn.has_rolled and play.choose(("roll", "pass"), player=turn.seat) == "pass":
            return self.hand_over(turn, turn.score)
        faces = play.roll(self.dice, self.sides)
        if self.bust_face in faces:
            return self.hand_over(turn, turn.safe)
        score = turn.score + sum(faces)
        if score > self.win_above:
            return self.hand_over(turn, score)
        return turn._replace(score=score, has_rolled=True)

    def hand_over(self, turn: Turn, score: int) -> Turn | End:
        """End a turn with this score, and perhaps the game."""
        round_is_over = turn.seat == 2 or not self.equal_turns
        if round_is_over and max(score, turn.opponent) > self.win_above:
            first, second = (score, turn.opponent) if turn.seat == 1 else (turn.opponent, score)
            winner = "player1_wins" if first > second else "player2_wins"
            outcome = "tie" if first == second else winner
            return End(outcome, player1_score=first, player2_score=second)
        safe = turn.opponent if self.bust_loses == "turn" else 0
        return Turn(3 - turn.seat, turn.opponent, score, safe)

    @strategy
    def always_roll(self, turn: Turn, options: tuple[str, ...]) -> str:
        """Never passes."""
        return "roll"

    @strategy
    def cautious(self, turn: Turn, options: tuple[str, ...]) -> str:
        """Passes once the score reaches `hold`."""
        return "pass" if turn.score >= self.hold else "roll"
