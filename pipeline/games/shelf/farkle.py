from functools import cache
from itertools import combinations
from typing import Literal, NamedTuple

from pipeline import End, Play, Rules, strategy

Faces = tuple[int, ...]
Move = tuple[Faces, str]  # the dice to set aside, and then "roll" or "bank"


class Turn(NamedTuple):
    seat: int
    scores: tuple[int, ...]  # from that seat on, in the order of play
    points: int = 0  # of this turn
    dice: int = 6
    showing: Faces = ()  # nothing, when the dice are to be rolled


def points(dice: Faces) -> int:
    """What some dice are worth together; 0 unless every one of them scores."""
    times = {face: dice.count(face) for face in dice}
    if len(times) == 6 or list(times.values()) == [2, 2, 2]:
        return 1500
    if any(n < 3 and face not in (1, 5) for face, n in times.items()):
        return 0
    three = {face: 100 * face for face in times} | {1: 1000}
    return sum(
        three[face] << n - 3 if n >= 3 else three[face] // 10 * n for face, n in times.items()
    )


@cache
def scoring_sets(throw: Faces) -> dict[Faces, int]:
    """The dice that may be set aside, with their points."""
    some = (dice for size in range(len(throw), 0, -1) for dice in combinations(throw, size))
    return {dice: points(dice) for dice in some if points(dice)}


class Farkle(Rules):
    """Roll six dice, set some that score aside, and bank the points before a roll scores nothing.

    A 1 is worth 100 and a 5 is worth 50. Three alike are worth 100 times their face, or 1,000 for
    1s, and each further one doubles that. Three pairs, or 1 to 6, are worth 1,500. A player who has
    set all six aside may roll them all again. The first whose bank reaches the target wins.

    Common rules that are left out: a least score, often 500, for a player's first banking; a last
    turn for the others once the target is reached; a penalty for three scoreless turns in a row;
    and special scores for two triples, or for four alike with a pair.
    """

    seats: Literal[1, 2, 3, 4, 5, 6, 7, 8] = 2
    target: int = 10_000

    default_strategy = "steady"
    default_trials = 1000

    @property
    def outcomes(self) -> list[str]:
        return [f"player{seat}_wins" for seat in range(1, self.seats + 1) if self.seats > 1]

    @property
    def goals(self) -> list[str]:
        return self.outcomes or ["min turns"]

    @property
    def too_large_to_solve(self) -> bool:
        return self.target * self.seats > 1000

    def start(self) -> Turn:
        return Turn(1, (0,) * self.seats)

    def step(self, turn: Turn, play: Play) -> Turn | End:
        if not turn.showing:
            throw = play.roll(turn.dice)
            return turn._replace(showing=throw) if scoring_sets(throw) else self.bank(turn, 0, play)
        sets = scoring_sets(turn.showing)
        aside, then = play.choose([(d, then) for d in sets for then in ("bank", "roll")], turn.seat)
        total = turn.points + sets[aside]
        if then == "bank" or turn.scores[0] + total >= self.target:
            return self.bank(turn, total, play)
        return Turn(turn.seat, turn.scores, total, turn.dice - len(aside) or 6)

    def bank(self, turn: Turn, total: int, play: Play) -> Turn | End:
        play.count("turns")
        if turn.scores[0] + total >= self.target:
            return End(f"player{turn.seat}_wins" if self.seats > 1 else None)
        return Turn(turn.seat % self.seats + 1, (*turn.scores[1:], turn.scores[0] + total))

    @strategy
    def steady(self, turn: Turn, options: list[Move], bank_at: int = 300) -> Move:
        """Sets the most points aside, and banks from `bank_at` on, unless it has six new dice."""
        aside, worth = max(scoring_sets(turn.showing).items(), key=lambda pair: pair[1])
        is_enough = len(aside) < turn.dice and turn.points + worth >= bank_at
        return aside, "bank" if is_enough else "roll"
