"""Plays a walk in compiled vector lanes."""
