title: Games too large to solve
seed: 9
experiments:
  - {game: snakes-and-ladders, seats: 4, trials: 2e4}
  - {game: farkle, seats: 1, player1: 'steady(bank_at=200..1000:200)', trials: 2000}
  - {game: cant-stop, trials: 200}
  - {game: blackjack, player1: [basic, fixed], trials: 1e4}
