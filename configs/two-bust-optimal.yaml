title: Perfect 2-bust against simple strategies
game: two-bust
seed: 5
trials: 1e7
player1: optimal
player2: [optimal, always_roll, always_pass, hold_at_15, until_ahead]
