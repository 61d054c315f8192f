# `pipeline games` lists every parameter and strategy.
title: A small 2-bust tournament
game: two-bust
seed: 1
trials: 1e6
strategies:
  cautious: roll if score < 15 or score <= opponent
player1: [always_roll, hold_at_15, cautious]
player2: [always_roll, hold_at_15, cautious]
