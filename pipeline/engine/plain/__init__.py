"""Plays the user's own `step` in plain Python, with no graph and no compiler."""
