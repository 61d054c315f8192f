title: How sides, dice and rolls change the chance of a Yahtzee
question: Which sides, dice and rolls make a Yahtzee rarest?
chief: min yahtzee
game: yahtzee
seed: 2
trials: 2e6
sides: [4, 6, 8, 12, 20]
dice: 3..6
rolls: [1, 2, 3, 4, 6, 9]
