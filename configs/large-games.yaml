title: Games too large to solve
seed: 9
experiments:
  - {game: snakes-and-ladders, seats: 4, trials: 2e4}
  - {game: farkle, seats: 1, player1: 'steady(bank_at=200..800:300)', trials: 200}
  - {game: cant-stop, trials: 100}
  - {game: blackjack, player1: [basic, fixed], trials: 5000}
