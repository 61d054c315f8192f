"""The whole game of Yahtzee, for one player: thirteen turns, and a score card."""
