title: "The whole game of Yahtzee: perfect play against two simple ways"
game: yahtzee-card
seed: 10
trials: 1e6
player1: [optimal, greedy, commonest]
