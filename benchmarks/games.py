"""Games of any size, for measuring how the explorer and the solver grow."""

from pipeline import End, Rules


class Track(Rules):
    """A walk along a track, with a position for each square and a move for each face."""

    squares: int = 1000
    sides: int = 6

    outcomes = ("exactly", "beyond")

    def start(self):
        return 0

    def step(self, square, play):
        (face,) = play.roll(1, self.sides)
        if face == 1:
            return square - square % 8  # back to the last rest, so that the graph has cycles
        if square + face < self.squares:
            return square + face
        return End("exactly" if square + face == self.squares else "beyond")


class Endless(Rules):
    """The commonest mistake: the number of rolls is kept in the position."""

    def start(self):
        return 0

    def step(self, rolls, play):
        return End(rolls=rolls) if play.roll() == (6,) else rolls + 1


class Jackpot(Rules):
    """A skewed statistic: a prize that doubles with every 5 or 6 in a row, up to a limit."""

    most: int = 6

    def step(self, position, play):
        run = 0
        while run < self.most and play.roll() >= (5,):
            run += 1
        return End(prize=2**run)
