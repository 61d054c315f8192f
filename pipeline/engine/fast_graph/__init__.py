"""Explores a game from its learnt paths, and gives the same graph as `graph.explorer`.

| module | holds |
|---|---|
| `table` | a hash table of rows of numbers, for compiled code |
| `kernel` | the loop through positions and their throws, which builds the nodes |
| `rows` | the positions, which stay rows of numbers until one is asked for |
| `explorer` | runs that loop, learns each new path, and compares samples with plain Python |
"""
