"""Dice: the `Die` object, and the addressed stream of faces in plain and in vector form."""
