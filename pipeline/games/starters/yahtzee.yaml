# Run this with `pipeline run`, then draw it with `pipeline report`.
title: How more rolls help a Yahtzee
game: yahtzee
seed: 1
trials: 1e6
sides: [6, 8] # lists and ranges multiply out into a grid
dice: 5
rolls: 1..8
