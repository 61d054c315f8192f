"""A game that is written once, as a `Rules` class.

The explorer turns its `step` into a graph. With every choice made, the graph becomes a walk from
roll to roll, which the chain solves and the kernel plays. `trial` plays `step` itself, without
either, and so checks them.
"""
