"""Options that are worth as much as the best, and yet lead nowhere."""

import numpy as np
from scipy.sparse import csgraph

from pipeline.games.own.graph import Indices
from pipeline.games.own.stage import Flags, Stage
from pipeline.markov import Vector

ROUNDS_OF_CARE = 20


def first_that_go_on(stage: Stage, tied: Flags, worth: Vector, side: Vector) -> Indices:
    """For each choice, the first of its `tied` options that does not stall the game.

    Where the first ones make a circle, one choice in it takes the first way out: that of a player
    who is ahead, if there is one. Where there is no way out, the circle stays.
    """
    taken = stage.first_where(tied)
    circle_of = np.full(stage.size + 1, -1)  # the last place is for all nodes of earlier stages
    distance = None
    for attempt in range(stage.size + ROUNDS_OF_CARE):
        component, closed = stage.circles(stage.moves(taken))
        if not closed.any():
            break
        if distance is None:
            distance = _distances(stage, tied)
            nearer = stage.first_where(
                tied & (distance[stage.option_to] < distance[stage.option_from])
            )
        if attempt >= ROUNDS_OF_CARE:
            if (
                changed := np.where(closed[stage.choices] & (nearer >= 0), nearer, taken)
            ).tolist() == taken.tolist():
                break
            taken = changed
            continue
        _merge(circle_of, component + attempt * stage.size, closed)
        out = stage.first_where(tied & (circle_of[stage.option_to] != circle_of[stage.option_from]))
        better = np.where(out >= 0, out, nearer)
        (able,) = (closed[stage.choices] & (better >= 0) & (better != taken)).nonzero()
        nodes = stage.choices[able]
        order = np.lexsort((nodes, out[able] < 0, side[able] * worth[nodes] <= 0))
        leaders = able[order][np.unique(component[nodes][order], return_index=True)[1]]
        taken[leaders] = better[leaders]
    return taken


def _merge(circle_of: Indices, component: Indices, closed: Flags) -> None:
    """Give each circle's number to its nodes, and to those of earlier circles that it touches."""
    own = circle_of[:-1]
    touched = closed & (own >= 0)
    renamed = dict(zip(own[touched].tolist(), component[touched].tolist(), strict=True))
    own[:] = np.where(closed, component, [renamed.get(old, old) for old in own.tolist()])


def _distances(stage: Stage, tied: Flags) -> Vector:
    """The fewest edges by which each node can leave the stage, with only tied options."""
    usable = np.ones(len(stage.source), bool)
    usable[stage.options] = tied
    links = stage.backwards(usable, np.ones(len(usable)), stage.target)
    return np.asarray(csgraph.dijkstra(links, indices=stage.size))


def refuge(stage: Stage, worth: Vector, behind: Flags, mine: Flags, theirs: Flags) -> Indices:
    """The options by which a player who is `behind` can keep the game from ever ending.

    `mine` and `theirs` are the options that the player and the opponent may use. The result has -1
    for every other choice.
    """
    level = np.abs(np.append(worth, np.inf)[stage.target] - worth[stage.source]) <= 1e-9
    level &= stage.reward == 0
    must_stay = np.ones(len(stage.source), bool)
    must_stay[stage.options] = theirs
    is_mine = np.zeros(stage.size, bool)
    is_mine[stage.option_from[mine]] = True
    inside = np.append(behind, False)
    while True:
        stays = level & inside[stage.target]
        kept = np.append(~is_mine, False)
        kept[stage.option_from[mine & stays[stage.options]]] = True
        kept[stage.source[must_stay & ~stays]] = False
        if (inside <= kept).all():
            return stage.first_where(mine & stays[stage.options] & inside[stage.option_from])
        inside &= kept
