title: Which 2-bust strategy wins
question: Which simple 2-bust strategy wins most?
chief: max share
game: two-bust
seed: 3
trials: 4e6
strategies:
  cautious: roll if score < 15 or score <= opponent
player1: &field
  - always_roll
  - always_pass
  - hold_at_10
  - hold_at_15
  - max_rolls_2
  - until_ahead
  - random_0.5
  - cautious
player2: *field
