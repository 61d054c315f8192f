"""Dice notation: the game `roll`, whose rules are a formula such as 4d6kh3."""
