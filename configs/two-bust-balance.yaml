title: Seat advantage, ties and length as the rules of 2-bust change
question: Which rules of 2-bust favour the first seat most?
chief: max edge
game: two-bust
seed: 4
trials: 2e6
players: optimal
win_above: [10, 14, 18, 24, 30, 40, 50]
bust_loses: [score, turn]
equal_turns: [true, false]
