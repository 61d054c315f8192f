"""The table `rule` of a `Rules` game: a short rule, or else the decisions that matter most."""

import contextlib
import dataclasses
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csgraph

from pipeline.engine.graph.arrays import END, GO, Graph, Indices
from pipeline.engine.solver import choices, fields, policy_iteration
from pipeline.engine.solver.perfect_play import PerfectPlay
from pipeline.engine.solver.subgraph import Subgraph
from pipeline.errors import InputError
from pipeline.rules.throws import Dice
from pipeline.simplify import search
from pipeline.simplify.decisions import MAX_DECISIONS, Decisions, Floats, Performance, Row, Rule

MAX_OPTIONS = 12  # with more different ones, no short rule can name enough of them
OBVIOUS = 0.9  # an option is obvious if it is best this share of the times that it is offered
NAME = "rule_of_thumb"
_ANY = "the first option that does not stall the game; none is worth more"


def rows_of(solution: PerfectPlay, seat: int, most: int) -> list[Row]:
    """The rows for a solved seat, or none if it never chooses. They are cached for a sweep."""
    if (seat, most) not in solution.simplified:
        solution.simplified[seat, most] = _rows(solution, seat, most)
    return solution.simplified[seat, most]


def _rows(solution: PerfectPlay, seat: int, most: int) -> list[Row]:
    graph, roots = solution.explored.graph, solution.explored.roots
    (numbers,) = (graph.kind[roots] == GO - seat).nonzero()
    if not len(numbers):
        return []
    player = _Seat(solution, seat, numbers)
    games = [player.play_on(graph, player.best) for graph in player.graphs]
    if not games[0]:
        return []  # the rivals that it expects would stall for ever
    if not all(games):  # perfect play would stall against the random rival
        player.graphs.pop()
    perfect = Performance.of([game for game in games if game])
    found = player.rule(perfect, most) or player.costliest_decisions(perfect, games[0][1])
    shared = {
        "measure": player.scale.words.removesuffix(" from here"),
        "perfect_worth": perfect.worth,
        "best_worth_vs_random": player.best_worth_vs_random(),
    }
    return [shared | row for row in found]


def _with_dice_for(graph: Graph, nodes: Indices) -> Graph:
    """The graph in which a fair die makes the choices at these nodes."""
    sizes, numbers = np.unique(np.diff(graph.first)[nodes], return_inverse=True)
    kind = graph.kind.astype(np.int32)
    kind[nodes] = len(graph.dice) + numbers
    dice = [*graph.dice, *(Dice(1, (1,) * size) for size in sizes.tolist())]
    return dataclasses.replace(graph, kind=kind, dice=dice)


class _Seat:
    """The choices of one seat. Any other open seat plays perfectly, or else at random."""

    def __init__(self, solution: PerfectPlay, seat: int, numbers: Indices) -> None:
        self.solution, graph = solution, solution.explored.graph
        (rivals_choices,) = ((graph.kind < GO) & (graph.kind != GO - seat)).nonzero()
        self.graphs = [graph]  # one for each rival
        if len(rivals_choices):
            self.graphs.append(_with_dice_for(graph, rivals_choices))
        self.scale = choices.scale_of(solution, seat)
        self.rewards = policy_iteration.objective(graph, solution.goals)
        self.nodes = solution.explored.roots[numbers]
        self.best = solution.policy.taken[self.nodes]
        self.positions = [solution.explored.positions.listed[n] for n in numbers.tolist()]
        edges, self.owner = graph.edges_of(self.nodes)
        self.place = (
            edges - graph.first[self.nodes][self.owner]
        )  # each option's index in its choice
        self.cost = choices.worths(solution, seat, self.nodes)[1]

    def best_worth_vs_random(self) -> float | None:
        """The worth of the best response to a random rival, if there is one."""
        for graph in self.graphs[1:]:
            with contextlib.suppress(InputError, policy_iteration.Boundless):
                values = policy_iteration.solve(graph, self.solution.goals).values
                return float(self.scale.worth(values[graph.start], self.rewards))
        return None

    def play(self, places: Indices) -> Performance | None:
        """How the seat does if it takes these options, or None if a game may then never end."""
        games = [game for graph in self.graphs if (game := self.play_on(graph, places))]
        return Performance.of(games) if len(games) == len(self.graphs) else None

    def play_on(self, graph: Graph, places: Indices) -> tuple[float, Floats] | None:
        """The worth of these options against one rival, and the mean visits to each choice."""
        taken = self.solution.policy.taken.copy()
        taken[self.nodes] = places
        reached = csgraph.breadth_first_order(graph.links(taken), graph.start, True, False)
        nodes = reached[graph.kind[reached] != END]
        part = Subgraph(graph, nodes, np.full(len(graph.kind), -1, np.int32), self.rewards[1])
        moves = part.moves(part.first_option + taken[nodes[part.choices]])
        visits = np.zeros(len(graph.kind))
        try:
            system, closed = part.system(moves, transposed=True)
            if closed.any():
                return None
            visits[nodes] = system.solve(1.0 * (nodes == graph.start))
        except InputError:  # the game is too long to solve
            return None
        at_end = (part.target == part.size) * self.solution.policy.values[part.node_reached]
        worth = visits[nodes[part.source[moves]]] @ (part.chance * (part.reward + at_end))[moves]
        return float(self.scale.worth(worth, self.rewards)), visits[self.nodes].clip(min=0)

    def rule(self, perfect: Performance, most: int) -> list[Row]:
        """The row of a rule; or no row, if the options are too varied or no rule ends the game."""
        named: dict[str, Any] = {}
        texts = []
        for options in choices.options_at(self.solution, self.positions):
            texts += (offered := [repr(option) for option in options])
            named |= zip(offered, options, strict=True)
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
            len(self.graphs[0].target),
        )
        if (found := search.best_rule(decisions, most)) is None:
            return []
        names = [
            o if type(o) is str else text for o, text in zip(named.values(), spelled, strict=True)
        ]
        rule, performance = found
        row = decisions.row(rule, performance, names) | {"code": _code(decisions, rule, spelled)}
        if read := decisions.fields_of(rule):
            example = self.positions[(perfect.visits * decisions.worst).round(12).argmax()]
            rules = self.solution.explored.positions.game.rules
            row["variables"] = fields.explained(read, example, rules)
        return [row]

    def costliest_decisions(self, perfect: Performance, visits: Floats) -> list[Row]:
        """The choices that come up often, are not obvious, and at which any mistake costs much.

        `visits` are those against the expected rival alone.
        """
        least = np.full(len(self.nodes), np.inf)
        np.minimum.at(least, self.owner, np.where(self.cost > 0, self.cost, np.inf))
        stakes = perfect.visits * np.where(np.isfinite(least), least, 0)
        if not stakes.any():
            worths = {"rule_worth": perfect.worth, "rule_worth_vs_random": perfect.worth_vs_random}
            return [{"rule": _ANY, "conditions": 0} | worths]
        (candidates,) = stakes.nonzero()
        if not (is_obvious := self.are_obvious(candidates, perfect.visits)).all():
            candidates = candidates[~is_obvious]
        order = np.argsort(-(stakes[candidates] / stakes.max()).round(9), kind="stable")
        found: list[Row] = []
        for at in candidates[order[:MAX_DECISIONS]]:
            (options,) = choices.options_at(self.solution, [position := self.positions[at]])
            instead = np.isclose(self.cost[self.owner == at], least[at], 1e-9, 0).argmax()
            found.append(
                {
                    "position": choices.text(position),
                    "option": choices.text(options[self.best[at]]),
                    "next_best": choices.text(options[instead]),
                    "cost": least[at],
                    "visits": visits[at],
                }
            )
        return found

    def are_obvious(self, numbers: Indices, visits: Floats) -> Any:
        """For each of these choices, whether its best option is nearly always best when offered."""
        offers = choices.options_at(self.solution, [self.positions[n] for n in numbers.tolist()])
        option, _ = pd.factorize(pd.Series([repr(o) for options in offers for o in options]))
        is_listed = np.isin(self.owner, numbers)
        owner, is_best = self.owner[is_listed], self.cost[is_listed] == 0
        share = np.bincount(option, visits[owner] * is_best) / np.bincount(option, visits[owner])
        return share[option[self.place[is_listed] == self.best[owner]]].round(9) >= OBVIOUS


def _code(decisions: Decisions, rule: Rule, options: Sequence[str]) -> str:
    """The rule as a method of the game's class."""
    text = ["@strategy", f"def {NAME}(self, {fields.POSITION}, options):"]
    lines, last = decisions.as_written(rule)
    for condition, option in lines:
        offered = "" if decisions.offered[option].all() else f"{options[option]} in options"
        tests = [test for test in (condition.spelled(decisions.fields, True), offered) if test]
        text += [f"    if {' and '.join(tests)}:", f"        return {options[option]}"]
    return "\n".join([*text, f"    return {'options[0]' if last is None else options[last]}"])
