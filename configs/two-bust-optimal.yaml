title: Perfect 2-bust against simple strategies
question: How often can perfect play win at 2-bust, against the weakest rival?
chief: max player1_wins
game: two-bust
seed: 5
trials: 1e7
player1: optimal
player2: [optimal, always_roll, always_pass, hold_at_15, until_ahead]
