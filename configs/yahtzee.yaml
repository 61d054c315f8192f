title: "Yahtzee: the classic, four d20, and a 17-sided die"
question: What is the chance of a Yahtzee in three rolls?
chief: yahtzee
game: yahtzee
seed: 1
trials: 1e9
experiments:
  - {sides: 6, dice: 5, rolls: 3, record_trials: 1e5}
  - {sides: 20, dice: 4, rolls: 9}
  - {sides: 17, dice: 5, rolls: 3, trials: 1e8}
  - {sides: 6, dice: 5, rolls: 3, keep: first_choice, trials: 1e8}
