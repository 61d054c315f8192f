"""The table `rule` of a `Rules` game: a short rule, or else the decisions that matter most."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from pipeline.engine.graph.arrays import END, GO, Indices
from pipeline.engine.solver import choices, fields, policy_iteration
from pipeline.engine.solver.perfect_play import PerfectPlay
from pipeline.errors import InputError
from pipeline.markov.sparse import System, without_loops
from pipeline.simplify import rows, search
from pipeline.simplify.conditions import Condition
from pipeline.simplify.decisions import Decisions, Line, Play, Rule
from pipeline.simplify.rows import MAX_DECISIONS, Row

MAX_OPTIONS = 12  # with more different ones, no short rule can name enough of them
NAME = "rule_of_thumb"
_ANY = "the first option that does not stall the game; none is worth more"


def rows_of(solution: PerfectPlay, seat: int, most: int) -> list[Row]:
    """A solved seat's rows; none if it never chooses. A sweep of its rival shares them."""
    if (seat, most) not in solution.simplified:
        solution.simplified[seat, most] = _rows(solution, seat, most)
    return solution.simplified[seat, most]


def _rows(solution: PerfectPlay, seat: int, most: int) -> list[Row]:
    graph, roots = solution.explored.graph, solution.explored.roots
    (numbers,) = (graph.kind[roots] == GO - seat).nonzero()
    if not len(numbers):
        return []
    own = _Seat(solution, seat, numbers)
    if (perfect := own.play(solution.policy.taken[own.nodes])) is None:
        return []  # the rivals that it expects would stall for ever
    found = own.rule(perfect, most) or own.weightiest(perfect)
    measure = own.scale.words.removesuffix(" from here")
    return [{"measure": measure} | row for row in found]


class _Seat:
    """The choices of one seat, while any other open seat plays perfectly."""

    def __init__(self, solution: PerfectPlay, seat: int, numbers: Indices) -> None:
        self.solution, self.graph = solution, solution.explored.graph
        self.scale = choices.scale_of(solution, seat)
        self.rewards = policy_iteration.objective(self.graph, solution.goals)
        self.nodes = solution.explored.roots[numbers]
        self.positions = [solution.explored.positions.listed[n] for n in numbers.tolist()]
        edges, self.owner = self.graph.edges_of(self.nodes)
        self.place = edges - self.graph.first[self.nodes][self.owner]  # in its choice
        self.cost = choices.worths(solution, seat, self.nodes)[1]

    def play(self, places: Indices) -> Play | None:
        """How the game goes if the seat takes the options at these places."""
        graph, taken = self.graph, self.solution.policy.taken.copy()
        taken[self.nodes] = places
        if len(graph.dead_ends(taken)):
            return None
        reached = csgraph.breadth_first_order(graph.links(taken), graph.start, True, False)
        nodes = reached[graph.kind[reached] != END]
        edges, owner = graph.edges_of(nodes)
        chosen = graph.first[nodes] + taken[nodes]
        is_made = (graph.kind[nodes] >= GO)[owner] | (edges == chosen[owner])
        edges, owner = edges[is_made], owner[is_made]
        chance, target = graph.chances(nodes[owner], edges), graph.target[edges]
        number = np.full(len(graph.kind), -1)
        number[nodes] = np.arange(len(nodes))
        ends = number[target] < 0
        entries = chance[~ends], (number[target[~ends]], owner[~ends])
        moves = without_loops(sparse.csr_array(entries, (len(nodes),) * 2))
        leaving = np.bincount(owner[ends], chance[ends], len(nodes)).astype(float)
        try:
            visits = System(moves, leaving, transposed=True).solve(1.0 * (nodes == graph.start))
        except InputError:  # it takes all but for ever
            return None
        _, on_the_way = self.rewards
        reward = on_the_way[graph.gain[edges]] + ends * self.solution.policy.values[target]
        worth = float(self.scale.worth(visits[owner] @ (chance * reward), self.rewards))
        return Play(worth, np.append(visits, 0).clip(min=0)[number[self.nodes]])

    def rule(self, perfect: Play, most: int) -> list[Row]:
        """No row, if the options are too varied or no rule ends the game."""
        named: dict[str, Any] = {}
        texts = []
        for options in choices.options_at(self.solution, self.positions):
            texts += (own := [repr(option) for option in options])
            named |= zip(own, options, strict=True)
            if len(named) > MAX_OPTIONS:
                return []
        spelled = [fields.literal(option) for option in named.values()]
        if not all(spelled) or any(a == b for a, b in itertools.combinations(named.values(), 2)):
            return []
        column = np.fromiter(map({text: n for n, text in enumerate(named)}.get, texts), int)
        costs = np.full((len(self.nodes), len(named)), np.inf)
        places = np.zeros(costs.shape, np.int32)
        # Backwards, since a strategy that names an option that is listed twice gets the first.
        where = self.owner[::-1], column[::-1]
        costs[where], places[where] = self.cost[::-1], self.place[::-1]
        decisions = Decisions(
            fields.fields(self.positions),
            costs,
            column[self.place == 0],
            perfect,
            lambda rule, taken: self.play(places[np.arange(len(taken)), taken]),
            len(self.graph.target),
        )
        if (found := search.best_rule(decisions, most)) is None:
            return []
        names = [
            o if type(o) is str else text for o, text in zip(named.values(), spelled, strict=True)
        ]
        return [rows.row(decisions, *found, names, _code(decisions, found[0], spelled))]

    def weightiest(self, perfect: Play) -> list[Row]:
        """The choices that are often reached, and at which even the least mistake costs much."""
        least = np.full(len(self.nodes), np.inf)
        np.minimum.at(least, self.owner, np.where(self.cost > 0, self.cost, np.inf))
        stakes = perfect.visits * np.where(np.isfinite(least), least, 0)
        order = np.argsort(-(stakes / (stakes.max() or 1)).round(9), kind="stable")[:MAX_DECISIONS]
        found: list[Row] = []
        for at in order[stakes[order] > 0]:
            (options,) = choices.options_at(self.solution, [position := self.positions[at]])
            instead = np.isclose(self.cost[self.owner == at], least[at], 1e-9, 0).argmax()
            found.append(
                {
                    "perfect_worth": perfect.worth,
                    "position": choices.text(position),
                    "option": choices.text(options[self.solution.policy.taken[self.nodes[at]]]),
                    "next_best": choices.text(options[instead]),
                    "cost": least[at],
                    "visits": perfect.visits[at],
                }
            )
        same = {"rule": _ANY, "conditions": 0}
        return found or [same | {"rule_worth": perfect.worth, "perfect_worth": perfect.worth}]


def _code(decisions: Decisions, rule: Rule, options: Sequence[str]) -> str:
    """The rule as a method of the game's class."""
    text = ["@strategy", f"def {NAME}(self, {fields.POSITION}, options):"]
    for condition, option in (*rule.lines, Line(Condition(), rule.otherwise)):
        offered = "" if decisions.is_always_offered(option) else f"{options[option]} in options"
        tests = [test for test in (condition.spelled(decisions.fields, True), offered) if test]
        if not tests:
            return "\n".join([*text, f"    return {options[option]}"])
        text += [f"    if {' and '.join(tests)}:", f"        return {options[option]}"]
    return "\n".join([*text, "    return options[0]"])
