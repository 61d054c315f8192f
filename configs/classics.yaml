title: Classics from the shelf
seed: 8
trials: 1e6
experiments:
  - game: craps
    question: How often does the shooter win at craps?
    chief: win
    trials: 1e7
  - game: chuck-a-luck
    question: What does a stake of 1 gain at chuck-a-luck?
    chief: gain
    trials: 1e7
  - game: risk
    question: How many attackers come nearest to even odds against ten defenders at Risk?
    chief: attacker_wins near 50%
    attackers: 6..12
    defenders: 10
  - game: tenzi
    question: How many rolls does a game of Tenzi take?
    chief: rolls
  - game: shut-the-box
    question: How often can you shut the box?
    chief: max shut
    player1: [optimal, highest, random]
  - game: yahtzee-turn
    question: How often is a large straight made in one turn of Yahtzee?
    chief: made
    pattern: large_straight
  - game: pig-party
    question: How few turns take a lone player to 100 at Pig?
    chief: min turns
    seats: 1
    target: 100
    player1: [optimal, steady]
