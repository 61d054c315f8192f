"""Loads a `Rules` class, and adapts it to the `Definition` that the other parts see."""
