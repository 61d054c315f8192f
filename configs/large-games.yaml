title: Games too large to solve
seed: 9
# The trials separate the seats and the strategies, except for Farkle's two lower thresholds.
experiments:
  - {game: snakes-and-ladders, seats: 4, trials: 5e5}
  - {game: farkle, seats: 1, player1: 'steady(bank_at=200..800:300)', trials: 1500}
  - {game: cant-stop, trials: 400}
  - {game: blackjack, player1: [basic, fixed], trials: 3e4}
