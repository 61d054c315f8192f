"""Some strongly connected components of a graph, whose other successors are already solved."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse import csgraph

from pipeline.engine.graph.arrays import GO, Graph, Indices
from pipeline.markov.dense import Vector
from pipeline.markov.sparse import System, components

Flags = NDArray[np.bool_]


class Subgraph:
    """The nodes are numbered from 0 here, and the number `size` stands for any node outside.

    `choices` lists the nodes that are choices, and `options` their edges. A policy, `taken`, has
    an index into `options` for each choice. A node is closed if a policy never leaves its cycle.
    """

    def __init__(self, graph: Graph, nodes: Indices, place: Indices, gain_worth: Vector) -> None:
        """`place` is scratch space, -1 for every node. `gain_worth` values each row of gains."""
        self.nodes, self.size = nodes, len(nodes)
        self.edges, self.source = graph.edges_of(nodes)
        self.node_reached = graph.target[self.edges]
        place[nodes] = np.arange(self.size)
        self.target = np.where(place[self.node_reached] < 0, self.size, place[self.node_reached])
        place[nodes] = -1
        self.chance = graph.chances(nodes[self.source], self.edges)
        self.reward = gain_worth[graph.gain[self.edges]]
        is_choice = graph.kind[nodes] < GO
        self.choices, self.options = is_choice.nonzero()[0], is_choice[self.source].nonzero()[0]
        self.seat = GO - graph.kind[nodes[self.choices]]
        self.option_from, self.option_to = self.source[self.options], self.target[self.options]
        self.first_option = self.option_from.searchsorted(self.choices)
        self.choice_of = self.choices.searchsorted(self.option_from)  # for each option
        self._rolled = ~is_choice[self.source]

    def first_where(self, flags: Flags) -> Indices:
        """For each choice, the first option with its flag set; -1 if there is none."""
        places = np.where(flags, np.arange(len(flags)), len(flags))
        first = np.minimum.reduceat(places, self.first_option) if len(flags) else places
        return np.where(first < len(flags), first, -1)

    def highest(self, values: Vector) -> Vector:
        """For each option, the highest value among the options of its choice."""
        highest = np.maximum.reduceat(values, self.first_option) if len(values) else values
        return highest[self.choice_of]

    def moves(self, taken: Indices | Flags) -> Indices:
        """The edges of all rolls, and of the options that are taken."""
        used = self._rolled.copy()
        used[self.options[taken]] = True
        return used.nonzero()[0]

    def cycles(self, moves: Indices) -> tuple[Indices, Flags]:
        """Each node's strongly connected component under these moves, and whether it is closed."""
        source, target = self.source[moves], self.target[moves]
        component = components(self._matrix(moves[target < self.size]))
        closed = np.ones(self.size, bool)
        closed[component[source[component[source] != np.append(component, -1)[target]]]] = False
        return component, closed[component]

    def system(self, moves: Indices, transposed: bool = False) -> tuple[System, Flags]:
        """The equations of a policy's values, or `transposed` its visits; and its closed nodes."""
        component, closed = self.cycles(moves)
        moves = moves[(self.source[moves] != self.target[moves]) & ~closed[self.source[moves]]]
        inside = self.target[moves] < self.size
        out = moves[~inside]
        leaving = np.bincount(self.source[out], self.chance[out], self.size).astype(float) + closed
        matrix = self._matrix(moves[inside])
        if transposed:
            return System(matrix.T, leaving, transposed=True), closed
        return System(matrix, leaving, component), closed

    def likeliest_way_out(self, component: Indices) -> Indices:
        """The policy that most surely leaves each node's component, and so ends the game."""
        inside = component[self.node_reached] == component[self.nodes][self.source]
        target, length = np.where(inside, self.target, self.size), 1e-3 - np.log(self.chance)
        to_go = -self.distances(np.arange(len(target)), length, target)[target[self.options]]
        return self.first_where(to_go == self.highest(to_go))

    def distances(self, edges: Indices, length: Vector, target: Indices) -> Vector:
        """The length of the shortest path out of the subgraph from each node, along `edges`."""
        edges = edges[np.argsort(length[edges], kind="stable")]
        pairs = target[edges].astype(np.int64) * self.size + self.source[edges]
        edges = edges[np.unique(pairs, return_index=True)[1]]  # the shortest of parallel edges
        ends = target[edges].astype(np.int32), self.source[edges].astype(np.int32)
        backwards = sparse.csr_array((length[edges], ends), (self.size + 1,) * 2)
        return np.asarray(csgraph.dijkstra(backwards, indices=self.size))

    def _matrix(self, edges: Indices) -> Any:
        ends = self.source[edges].astype(np.int32), self.target[edges].astype(np.int32)
        return sparse.csr_array((self.chance[edges], ends), (self.size,) * 2)
