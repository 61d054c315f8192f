"""Boils perfect play down to a rule that a person can remember. It knows no particular game."""
