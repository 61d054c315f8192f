title: How many rolls five dice need for a Yahtzee
question: How many rolls bring five d6 nearest to even odds of a Yahtzee?
chief: yahtzee near 50% with sides=6
game: yahtzee
seed: 7
trials: 2e6
sides: [4, 6, 8, 12, 20]
rolls: 1..36
