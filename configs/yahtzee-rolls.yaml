title: How many rolls five dice need for a Yahtzee
game: yahtzee
seed: 7
trials: 2e6
sides: [4, 6, 8, 12, 20]
rolls: 1..36
