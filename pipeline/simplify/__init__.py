"""Approximates perfect play by a rule that a person can remember. It knows no particular game."""
