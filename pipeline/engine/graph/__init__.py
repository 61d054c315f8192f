"""Explores a game's `step` into a graph, and that graph into a Markov chain."""
