from typing import NamedTuple

from pipeline import End, InputError, Play, Rules, strategy

Columns = tuple[int, ...]
Move = tuple[Columns, str]  # the columns to climb, and then "roll" or "stop"
SUMS = range(2, 13)


class Climb(NamedTuple):
    camps: tuple[int, ...] = (0,) * 11  # how far up each column is safe, from the 2s to the 12s
    steps: Columns = ()  # the columns that the runners have climbed in this turn, once for a step
    showing: tuple[int, ...] = ()  # nothing, when the dice are to be rolled


class CantStop(Rules):
    """Can't Stop, alone: reach the top of three columns in as few turns as possible.

    Roll four dice, pair them up, and climb the columns of both sums if you can, or else of one. A
    turn has runners for three columns only. Stop to keep what they have climbed; if a roll lets
    none of them climb, that is lost. The 2s and 12s have three steps, and the 7s have thirteen.

    The strategy rule_of_28 takes about 9.4 turns, where Michael Keller's Rule of 28 is reported to
    take 10.74. Ours is quicker because, with all runners out, it also stops when one is at the top.
    It lacks his corrections to the stake, which then matter little: 2 more if all three columns are
    odd, 2 less if all are even, and 4 more if all are low or all are high.
    """

    columns: int = 3  # how many to finish
    shortest: int = 3  # steps in the columns of the 2s and 12s
    longer_by: int = 2  # for each column nearer to the 7s

    goals = ("min turns",)
    default_strategy = "rule_of_28"
    default_trials = 500
    too_large_to_solve = True

    def start(self) -> Climb:
        if not 1 <= self.columns <= 11 or self.shortest < 1 or self.longer_by < 0:
            raise InputError("use columns from 1 to 11, shortest from 1, and longer_by from 0")
        return Climb()

    def step(self, now: Climb, play: Play) -> Climb | End:
        if not now.showing:
            rolled = now._replace(showing=play.roll(4))
            if self.climbs(rolled):
                return rolled
            play.count("turns")
            return Climb(now.camps)
        climbed, then = play.choose(
            [(c, then) for c in self.climbs(now) for then in ("stop", "roll")]
        )
        now = Climb(now.camps, tuple(sorted(now.steps + climbed)))
        has_won = sum(self.is_at_top(now, column) for column in SUMS) >= self.columns
        if then == "roll" and not has_won:
            return now
        play.count("turns")
        return (
            End() if has_won else Climb(tuple(now.camps[c - 2] + now.steps.count(c) for c in SUMS))
        )

    def is_at_top(self, now: Climb, column: int) -> bool:
        height = now.camps[column - 2] + now.steps.count(column)
        return height == self.shortest + self.longer_by * (5 - abs(column - 7))

    def climbs(self, now: Climb) -> list[Columns]:
        """Each set of columns that the dice allow the player to climb."""
        a, b, c, d = now.showing
        found = set()
        for pair in ((a + b, c + d), (a + c, b + d), (a + d, b + c)):
            for order in (pair, pair[::-1]):
                climbed: Columns = ()
                for column in order:
                    so_far = Climb(now.camps, now.steps + climbed)
                    if len({*so_far.steps, column}) <= 3 and not self.is_at_top(so_far, column):
                        climbed += (column,)
                found.add(tuple(sorted(climbed)))
        return sorted(found - {()})

    @strategy
    def rule_of_28(self, now: Climb, options: list[Move], stop_at: int = 28) -> Move:
        """Prefers the middle, and stops once all runners are out and enough is at stake.

        A step is worth 1 on the 7s and up to 6 at the edges, and a runner's first counts twice.
        """

        def appeal(climbed: Columns) -> int:
            return sum(6 - abs(c - 7) for c in climbed) - 6 * len(set(climbed) - set(now.steps))

        climbed = max((columns for columns, _ in options), key=appeal)
        after = Climb(now.camps, now.steps + climbed)
        runners = set(after.steps)
        stake = sum(1 + abs(column - 7) for column in (*after.steps, *runners))
        is_enough = stake >= stop_at or any(self.is_at_top(after, column) for column in runners)
        return climbed, "stop" if len(runners) == 3 and is_enough else "roll"
