"""Plays a game's graph in compiled vector lanes."""
