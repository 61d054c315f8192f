"""Gives a whole game a `step`, by pausing it at its loops and before its choices.

| module | holds |
|---|---|
| `rewriting` | turns a function into one that can stop, and go on later |
| `freezing` | turns the variables of the stopped functions into a position, and back |
| `paused` | the `step` |
| `checks` | holds it against the unchanged game |
"""
