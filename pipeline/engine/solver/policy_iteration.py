"""Finds perfect play on a graph whose choices are still open: a Markov decision process.

Let r be what an edge or an ending is worth to the first open seat: its goal, less the other's if
two rivals are open. The value V of a node is

    at an ending   r
    at a roll      Σ chance × (r + V(target))
    at a choice    the highest r + V(target) for the first seat, and the lowest for the second

Strongly connected components are solved from the endings back, by policy iteration: evaluate a
policy, change every choice that has a better option, and repeat. With two seats the second first
makes its best reply, which always converges (Hoffman and Karp). A game that never ends is worth 0
to both. A single open seat must end the game, and so takes the best of the policies that do.
Two seats with the same goal are partners, and are solved as one.
"""

import contextlib
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from pipeline.engine.graph.arrays import END, Graph, Indices
from pipeline.engine.solver import stalemates
from pipeline.engine.solver.subgraph import Flags, Subgraph
from pipeline.errors import InputError, PastLimit
from pipeline.markov.dense import Vector
from pipeline.markov.sparse import STAGE, components, stages
from pipeline.support import progress

MARGIN = 1e-9  # options that differ by no more are worth the same
NOISE = 1e-12  # relative to a value; a smaller gain may be a rounding error
HASTY_ROUNDS = 8  # in these first rounds both seats change at once, which is often quicker
GUESSED_FROM = 300_000  # edges; a smaller graph is solved before the compiler could be loaded
NOT_CONVERGED = "perfect play does not converge under these rules; try a smaller game"


class Policy(NamedTuple):
    """The best option and the value of each node."""

    taken: Indices  # the option, at a choice
    values: Vector  # V


class Boundless(Exception):
    """A cycle through these nodes gives a player an unbounded reward."""

    def __init__(self, nodes: Indices) -> None:
        self.nodes = nodes


def worth_of(graph: Graph, goal: str) -> tuple[Vector, Vector]:
    """What each ending and each row of gains is worth for a goal. More is better."""
    at_end, on_the_way = np.zeros(len(graph.outcome)), np.zeros(len(graph.gains))
    direction, _, name = goal.partition(" ")
    if goal in graph.outcomes:
        return (graph.outcome == graph.outcomes.index(goal)).astype(float), on_the_way
    if name in graph.totals:
        at_end += graph.total[:, graph.totals.index(name)]
    elif name in graph.counters:
        on_the_way += graph.gains[:, graph.counters.index(name)]
    elif name in graph.outcomes:
        at_end += graph.outcome == graph.outcomes.index(name)
    sign = 1 if direction == "max" else -1
    return sign * at_end, sign * on_the_way


def objective(graph: Graph, goals: Mapping[int, str]) -> tuple[Vector, Vector]:
    """The reward r at each ending, and for each row of gains."""
    first, *second = (worth_of(graph, goal) for goal in dict.fromkeys(goals.values()))
    return (first[0] - second[0][0], first[1] - second[0][1]) if second else first


def solve(graph: Graph, goals: Mapping[int, str]) -> Policy:
    """The best option at every choice. `goals` has the goal of each open seat."""
    (at_end, on_the_way), duel = objective(graph, goals), len(set(goals.values())) == 2
    policy = Policy(np.zeros(len(graph.kind), np.int32), np.zeros(len(graph.kind)))
    policy.values[graph.endings] = at_end
    component, place, done = components(graph.links()), np.full(len(graph.kind), -1, np.int32), 0
    rewards = np.append(at_end, on_the_way)
    is_single_signed = not duel and (rewards.min() >= 0 or rewards.max() <= 0)
    floor = 0.0 if is_single_signed else float(np.abs(rewards).max())
    with progress.task() as report:
        for nodes in stages(component):
            if len(playing := nodes[graph.kind[nodes] != END]):
                subgraph = Subgraph(graph, playing, place, on_the_way)
                search = _Search(subgraph, policy.values, duel, floor)
                taken = search.settle(search.best(component, len(graph.target) > GUESSED_FROM))
                policy.taken[playing[subgraph.choices]] = taken - subgraph.first_option
            if (done := done + len(nodes)) > 10 * STAGE:
                report("Finding perfect play", done / len(graph.kind))
    return policy


class _Search:
    """Policy iteration in one subgraph. It leaves the values of the last policy evaluated."""

    def __init__(self, subgraph: Subgraph, values: Vector, duel: bool, floor: float):
        """Rounding errors are as large as if no value were smaller than `floor`."""
        self.subgraph, self.values, self.duel, self.floor = subgraph, values, duel, floor
        self.side = np.where(duel & (subgraph.seat == 2), -1.0, 1.0)  # of each choice

    @property
    def worth(self) -> Vector:
        return np.asarray(self.values[self.subgraph.nodes])

    def evaluate(self, taken: Indices) -> Vector:
        """Evaluate a policy, and return what each option is then worth to its player."""
        subgraph, moves = self.subgraph, self.subgraph.moves(taken)
        system, closed = subgraph.system(moves)
        self.is_endless = bool(closed.any())
        source = subgraph.source[moves]
        if subgraph.reward[moves][closed[source]].any():
            raise Boundless(subgraph.nodes[closed])
        self.values[subgraph.nodes] = 0
        known = subgraph.reward[moves] + self.values[subgraph.node_reached[moves]]
        b = np.bincount(source, subgraph.chance[moves] * known, subgraph.size)
        self.values[subgraph.nodes] = system.solve(np.where(closed, 0.0, b))
        return self.option_worths()

    def option_worths(self) -> Vector:
        subgraph = self.subgraph
        options = subgraph.options
        after = subgraph.reward[options] + self.values[subgraph.node_reached[options]]
        return np.asarray(self.side[subgraph.choice_of] * after)

    def noise(self, worth: Vector) -> Vector:
        return NOISE * np.maximum(np.abs(worth), self.floor)

    def best(self, component: Indices, may_guess: bool) -> Indices:
        """The best policy. The search has to start from one that ends the game."""
        if may_guess and len(self.side):
            from pipeline.engine.solver import value_iteration

            taken = value_iteration.guess(self.subgraph, component, self.values, self.side)
            with contextlib.suppress(InputError, Boundless):
                options = self.evaluate(taken)
                if not self.is_endless:
                    return self.improve(taken, options)
        taken = self.subgraph.likeliest_way_out(component)
        return self.improve(taken, self.evaluate(taken))

    def improve(self, taken: Indices, options: Vector) -> Indices:
        """Improve an evaluated policy until no choice has a better option."""
        subgraph, second = self.subgraph, self.side < 0
        for rounds in range(200 + 4 * min(len(taken), STAGE)):
            best = subgraph.highest(options)
            is_worse = options < best - self.noise(best)
            gaining = np.where(is_worse[taken], subgraph.first_where(options == best), -1)
            changes = gaining
            if self.duel and (
                rounds >= HASTY_ROUNDS or subgraph.reward.any() or gaining.max(initial=-1) < 0
            ):
                changes = self.change_for(second, gaining, ~is_worse, taken)
                if changes.max(initial=-1) < 0:
                    changes = self.change_for(~second, gaining, ~is_worse, None)
            if changes.max(initial=-1) < 0:
                return taken
            taken = np.where(changes >= 0, changes, taken)
            options = self.evaluate(taken)
        raise PastLimit(NOT_CONVERGED)

    def change_for(
        self, seat_choices: Flags, gaining: Indices, tied: Flags, other: Indices | None
    ) -> Indices:
        """One seat's better options; or else those with which it escapes a loss by stalling.

        The other seat keeps to the policy `other`, or without one may take any tied option.
        """
        if (gaining[seat_choices] >= 0).any() or not seat_choices.any():
            return np.where(seat_choices, gaining, -1)
        seat_options = seat_choices[self.subgraph.choice_of]
        theirs = tied if other is None else np.isin(np.arange(len(tied)), other)
        behind = self.side[seat_choices][0] * self.worth < -MARGIN
        return stalemates.stalling_options(
            self.subgraph, self.worth, behind, tied & seat_options, theirs & ~seat_options
        )

    def settle(self, found: Indices) -> Indices:
        """Of options that are worth the same, take the first, so that rounding decides nothing.

        A tie is judged more finely where a chance is tiny, and where many near-ties would add up
        to a loss. The result is verified: under it, no option is better by more than MARGIN.
        """
        subgraph, worth = self.subgraph, self.worth
        options = self.option_worths()
        best, evaluated = subgraph.highest(options), found
        for share in (1, 1e-2, 1e-4):
            tied = options >= best - np.maximum(share * self.margin(best), self.noise(best))
            taken = stalemates.first_that_end(subgraph, tied, worth, self.side)
            if np.array_equal(taken, found):
                break
            try:
                now, evaluated = self.evaluate(taken), taken
            except (InputError, Boundless):  # so slow a game that it cannot be valued
                evaluated = taken
                continue
            highest = subgraph.highest(now)[taken]
            allowed_loss = np.maximum(self.margin(worth), self.noise(worth))
            is_optimal = (highest - now[taken] <= np.maximum(MARGIN, self.noise(highest))).all()
            if is_optimal and (np.abs(self.worth - worth) <= allowed_loss).all():
                return taken
        if evaluated is not found:
            self.evaluate(found)
        return found

    def margin(self, worth: Vector) -> Vector:
        return MARGIN * np.minimum(1e3 * np.maximum(np.abs(worth), self.floor), 1)
