title: Classics from the shelf
seed: 8
trials: 1e6
experiments:
  - {game: craps, trials: 1e7}
  - {game: chuck-a-luck, trials: 1e7}
  - {game: risk, attackers: 6..12, defenders: 10}
  - {game: tenzi}
  - {game: shut-the-box, player1: [optimal, highest, random]}
  - {game: yahtzee-turn, pattern: large_straight}
  - {game: pig-party, seats: 1, target: 100, player1: [optimal, steady]}
