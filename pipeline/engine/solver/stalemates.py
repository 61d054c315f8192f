"""Breaks ties between equally good options so that a policy has no cycle that never ends."""

import numpy as np

from pipeline.engine.graph.arrays import Indices
from pipeline.engine.solver.subgraph import Flags, Subgraph
from pipeline.markov.dense import Vector

CAREFUL_ROUNDS = 20  # in which one choice changes in each cycle; after them all may change


def first_that_end(subgraph: Subgraph, tied: Flags, worth: Vector, side: Vector) -> Indices:
    """For each choice, the first of its `tied` options that does not stall the game.

    Where the first ones make a cycle, one choice in it takes the first way out: that of a player
    who is ahead, if there is one. Where there is no way out, the cycle stays.
    """
    taken = subgraph.first_where(tied)
    cycle_of = np.full(subgraph.size + 1, -1)  # the last place is for all nodes of earlier stages
    distance = None
    for attempt in range(subgraph.size + CAREFUL_ROUNDS):
        component, closed = subgraph.cycles(subgraph.moves(taken))
        if not closed.any():
            break
        if distance is None:
            length = np.ones(len(subgraph.source))
            distance = subgraph.distances(subgraph.moves(tied), length, subgraph.target)
            nearer = subgraph.first_where(
                tied & (distance[subgraph.option_to] < distance[subgraph.option_from])
            )
        if attempt >= CAREFUL_ROUNDS:
            changed = np.where(closed[subgraph.choices] & (nearer >= 0), nearer, taken)
            if np.array_equal(changed, taken):
                break
            taken = changed
            continue
        _merge(cycle_of, component + attempt * subgraph.size, closed)
        out = subgraph.first_where(
            tied & (cycle_of[subgraph.option_to] != cycle_of[subgraph.option_from])
        )
        better = np.where(out >= 0, out, nearer)
        (able,) = (closed[subgraph.choices] & (better >= 0) & (better != taken)).nonzero()
        nodes = subgraph.choices[able]
        order = np.lexsort((nodes, out[able] < 0, side[able] * worth[nodes] <= 0))
        leaders = able[order][np.unique(component[nodes][order], return_index=True)[1]]
        taken[leaders] = better[leaders]
    return taken


def _merge(cycle_of: Indices, component: Indices, closed: Flags) -> None:
    """Give each cycle's number to its nodes, and to those of earlier cycles that it touches."""
    cycles = cycle_of[:-1]
    touched = closed & (cycles >= 0)
    renamed = dict(zip(cycles[touched].tolist(), component[touched].tolist(), strict=True))
    cycles[:] = np.where(closed, component, [renamed.get(old, old) for old in cycles.tolist()])


def stalling_options(
    subgraph: Subgraph, worth: Vector, behind: Flags, mine: Flags, theirs: Flags
) -> Indices:
    """The options by which a player who is `behind` can keep the game from ever ending.

    `mine` and `theirs` are the options that the player and the opponent may use. The result has -1
    for every other choice.
    """
    level = np.abs(np.append(worth, np.inf)[subgraph.target] - worth[subgraph.source]) <= 1e-9
    level &= subgraph.reward == 0
    must_stay = np.ones(len(subgraph.source), bool)
    must_stay[subgraph.options] = theirs
    is_mine = np.zeros(subgraph.size, bool)
    is_mine[subgraph.option_from[mine]] = True
    inside = np.append(behind, False)
    while True:
        stays = level & inside[subgraph.target]
        kept = np.append(~is_mine, False)
        kept[subgraph.option_from[mine & stays[subgraph.options]]] = True
        kept[subgraph.source[must_stay & ~stays]] = False
        if (inside <= kept).all():
            return subgraph.first_where(
                mine & stays[subgraph.options] & inside[subgraph.option_from]
            )
        inside &= kept
