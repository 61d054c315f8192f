"""Learns a game as it is played, and plays what it has learnt in one compiled loop.

A large game has a vast number of positions, but its `step` has few paths. So the real `step` is run
with symbolic numbers for its whole numbers, and what it does with them is written down.

| module | holds |
|---|---|
| `shapes` | a position as a shape and a row of whole numbers |
| `symbolic` | the numbers that a traced step gets |
| `trace` | what one step did with them: terms, and the events that decide its path |
| `tracer` | the `play` of a traced step |
| `tree` | all paths of all shapes, as code in one array |
| `instructions` | that code's format |
| `kernel` | the loop that runs that code |
| `learner` | grows the tree at each new path, and knows when to give up |
| `player` | plays trials with the kernel, and checks them against plain Python |
| `screening` | allows only code that cannot tell a symbolic number from an `int` |
"""
