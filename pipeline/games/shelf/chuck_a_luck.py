from pipeline import End, Play, Rules


class ChuckALuck(Rules):
    """Stake 1 on a face: each die that shows it pays 1, and if none does the stake is lost."""

    dice: int = 3
    sides: int = 6

    outcomes = ("win", "lose")

    def step(self, position: None, play: Play) -> End:
        matches = play.roll(self.dice, self.sides).count(1)  # one face is as good as another
        return End("win", gain=matches) if matches else End("lose", gain=-1)
