title: "Pig: perfect play against holding at 20 or 25"
question: Which Pig strategy wins most, perfect play or holding at 20 or 25?
chief: max share
game: pig
seed: 6
trials: 4e6
player1: &field [optimal, hold_turn_20, hold_turn_25]
player2: *field
