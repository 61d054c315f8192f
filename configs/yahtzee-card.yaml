title: "The whole game of Yahtzee: perfect play against two simple ways"
question: What does the best play score in a whole game of Yahtzee?
chief: max score
game: yahtzee-card
seed: 10
trials: 1e6
player1: [optimal, greedy, commonest]
