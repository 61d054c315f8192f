"""Plays experiments in chunks, on threads or on a cluster, and keeps checkpoints."""

import enum


class Engine(enum.StrEnum):
    """How trials are played: as fast as possible, or by the rules themselves. Both count alike."""

    VECTOR = "vector"
    DIE = "die"
