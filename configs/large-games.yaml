title: Games too large to solve
seed: 9
# The trials separate the seats and the strategies, except for Farkle's two lower thresholds.
experiments:
  - game: snakes-and-ladders
    question: How many spins do four players make in all, in a game of snakes and ladders?
    chief: spins
    seats: 4
    trials: 5e5
  - game: farkle
    question: At which total should a lone Farkle player bank, to finish soonest?
    chief: min turns
    seats: 1
    player1: steady(bank_at=200..800:300)
    trials: 1500
  - game: cant-stop
    question: How many turns does a lone player need at Can't Stop?
    chief: turns
    trials: 400
  - game: blackjack
    question: What does a hand of blackjack gain at best, on a bet of 10?
    chief: max gain
    player1: [basic, fixed]
    trials: 3e4
