title: Which way of rolling an ability score is the most generous?
question: Which way of rolling an ability score gives the most?
chief: max total
seed: 9
trials: 1e7
game: [3d6, 4d6kh3, 4d6ro1kh3, 5d6kh3, 2d6+6]
