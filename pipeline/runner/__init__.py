"""Plays experiments in chunks, on threads or on a cluster, and keeps checkpoints."""
