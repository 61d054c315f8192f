title: How fast a simulated rate closes in on the exact one
question: How close does a simulation come to the chance of a Yahtzee?
chief: margin
game: yahtzee
seed: 101..110
trials: [1e4, 3e4, 1e5, 3e5, 1e6, 3e6, 1e7, 3e7]
