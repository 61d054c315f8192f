"""Checks a claim against the rows of `rates` and `statistics`, with no code of the analysis."""

import functools
import math
from collections import defaultdict
from statistics import NormalDist, fmean

import pandas as pd
from pytest import approx
from scipy.stats import binomtest


def near(a, b, unit=0.0):
    return abs(a - b) <= 1e-9 * max(abs(b), unit)


class Referee:
    """It has a method for each kind of claim, which fails unless the claim is true."""

    def __init__(self, results):
        (self.game,) = results.games.values()
        self.rows, self.settings = defaultdict(lambda: defaultdict(list)), {}
        names = [parameter.name for parameter in self.game.parameters]
        for kind, table, *columns in (
            ("chance", "rates", "outcome", "exact", "rate"),
            ("mean", "statistics", "statistic", "exact_mean", "mean"),
        ):
            for row in results.tables[table].to_dict("records"):
                name, exact, simulated = (row[column] for column in columns)
                self.rows[kind, name][row["experiment"]].append(row | {"x": exact, "y": simulated})
                self.settings[row["experiment"]] = {n: row[n] for n in names if pd.notna(row[n])}

    def check(self, claim):
        getattr(self, type(claim).__name__)(claim)

    def exact(self, subject):
        return {label: rows[0]["x"] for label, rows in self.rows[subject].items()}

    def longest(self, subject, label):
        rows = sorted(self.rows[subject].get(label, []), key=lambda row: row["trials"])
        return list({row["seed"]: row for row in rows}.values())

    def simulated(self, subject, label):
        rows = self.longest(subject, label)  # every seed has the same trials here
        seeds = {row["seed"] for own in self.rows.values() for row in own.get(label, [])}
        return sum(row["y"] for row in rows) / len(seeds)

    def players(self, label):
        return tuple(self.settings[label].get(seat) for seat in self.game.seats)

    def rules(self, label):
        return {n: v for n, v in self.settings[label].items() if n not in self.game.seats}

    def has_standard_rules(self, label):
        rules = self.rules(label)
        return all(rules[p.name] == p.default for p in self.game.parameters if p.name in rules)

    def worths(self, label, value=None):
        """What each seat's goal is worth to it."""
        value = value or (lambda subject, label: self.exact(subject).get(label, 0))
        for goal in self.game.goals_by_label.get(label, self.game.goals):
            direction, _, name = goal.partition(" ")
            subject = ("mean", name) if name else ("chance", goal)
            yield value(subject, label) * (-1 if direction == "min" else 1) / (1 + self.is_tug)

    @property
    def is_tug(self):
        """Whether two seats fight over one statistic, each of whose points must count once."""
        return sorted(goal[:4] for goal in self.game.goals) == ["max ", "min "] and (
            len({goal[4:] for goal in self.game.goals}) == 1
        )

    @functools.cached_property
    def edges(self):
        found = {}
        for label in self.settings:
            goals = self.game.goals_by_label.get(label, self.game.goals)
            if len(set(goals)) == 2 == sum(player is not None for player in self.players(label)):
                first, second = self.worths(label)
                found[label] = 0 if near(first, second, 1) else first - second
        return found

    @property
    def in_shares(self):
        return self.game.goals[0] in self.game.outcomes

    def ends(self, values, low, high, unit=0.0):
        for extreme, end in ((low, min(values.values())), (high, max(values.values()))):
            assert near(extreme.value, end, unit)
            assert set(extreme.names) == {n for n, v in values.items() if near(v, end, unit)}

    def duel(self, duel):
        assert duel.edge == approx(self.edges[duel.label], abs=0, rel=1e-6)
        assert duel.chances == (approx(tuple(self.worths(duel.label))) if self.in_shares else None)

    def tied_ends(self, values, low, high):
        for tied, end in ((low, min(values.values())), (high, max(values.values()))):
            self.duel(tied.duel)
            assert near(values[tied.duel.label], end, 1)
            assert tied.others + 1 == sum(near(value, end, 1) for value in values.values())

    def Held(self, claim):
        one, *others = self.settings.values()
        shared = {n for n, value in one.items() if all(own.get(n) == value for own in others)}
        assert set(claim.names) <= shared
        unnamed = [p for p in self.game.parameters if p.name in shared - set(claim.names)]
        assert all(one[p.name] == p.default and p.name not in self.game.seats for p in unnamed)
        assert claim.has_unnamed == bool(unnamed)

    def Values(self, claim):
        (label,) = self.settings
        assert claim.values == approx({s: self.exact(s)[label] for s in claim.values}, rel=1e-9)

    def Constant(self, claim):
        assert claim.variants == len(self.exact(claim.subject))
        assert near(claim.value, next(iter(self.exact(claim.subject).values())))
        for subject in self.rows:  # it is said only if nothing at all changes
            values = self.exact(subject).values()
            assert min(values) == approx(max(values), rel=1e-4, abs=0)

    def Range(self, claim):
        values = self.exact(claim.subject)
        self.ends(values, claim.low, claim.high)
        assert claim.variants == len(values)
        assert not near(claim.low.value, claim.high.value)
        if claim.standard is not None:
            usual = [label for label in values if self.has_standard_rules(label)]
            defaults = tuple(p.default for p in self.game.parameters if p.name in self.game.seats)
            usual = usual if len(usual) == 1 else [n for n in usual if self.is_by(n, defaults)]
            assert [claim.standard] == approx([values[label] for label in usual], rel=1e-9)

    def is_by(self, label, defaults):
        seats = zip(*map(self.players, self.settings), strict=True)
        swept = [len(set(players)) > 1 for players in seats]
        own = zip(self.players(label), defaults, swept, strict=True)
        return all(player == default for player, default, is_swept in own if is_swept)

    def Crossing(self, claim):
        values = self.exact(claim.subject)
        assert claim.level == {"chance": 0.5, "mean": 0}[claim.subject.kind]
        every = [self.settings[label] for line in claim.lines for label in line.places]
        assert all(len({own[name] for own in every}) == 1 for name in claim.rules)
        for line in claim.lines:
            self.line_is_whole(claim, line, values)
            gaps = [round(values[label] - claim.level, 10) for label in line.places]
            events = [n for n, gap in enumerate(gaps) if not gap or (n and gap * gaps[n - 1] < 0)]
            holds = {
                "ABOVE": min(gaps) > 0,
                "BELOW": max(gaps) < 0,
                "LEVEL": not any(gaps),
                "MEETS": any(gaps) and events[:1] == [line.at] and gaps[line.at] == 0,
                "RISES": events[:1] == [line.at] and gaps[line.at] > 0,
                "FALLS": events[:1] == [line.at] and gaps[line.at] < 0,
            }
            assert holds[line.course.name]
            assert line.again == (any(gaps) and len(events) > 1)

    def line_is_whole(self, claim, line, values):
        """It has all the variants that its words stand for, in order, and no others."""
        assert list(line.places.values()) == sorted(set(line.places.values()))
        if claim.axis in self.settings[next(iter(line.places))]:
            assert line.places == {label: self.settings[label][claim.axis] for label in line.places}
            rest = {label: self.settings[label] | {claim.axis: 0} for label in values}
            own = rest[next(iter(line.places))]
            assert set(line.places) == {label for label in rest if rest[label] == own}

    def ClosingIn(self, claim):
        (rows,) = self.rows[claim.subject].values()
        lengths = sorted({row["trials"] for row in rows})
        errors = {
            n: fmean(abs(row["y"] - row["x"]) for row in rows if row["trials"] == n)
            for n in (lengths[0], lengths[-1])
        }
        assert claim.errors == approx(errors)

    def BestAlone(self, claim):
        assert claim.strategies == len(self.settings) == len(set(map(self.players, self.settings)))
        ends = (claim.worst, claim.best)[:: -1 if self.game.goals[0].startswith("min ") else 1]
        assert claim.subject.name == self.game.goals[0].split()[-1]
        self.ends(self.exact(claim.subject), *ends)

    def scores(self, claim, value=None):
        rules = self.rules(claim.labels[0])
        assert set(claim.labels) == {label for label in self.edges if self.rules(label) == rules}
        found = defaultdict(list)
        for label in claim.labels:
            first, second = self.worths(label, value)
            for seat, player, sign in zip(
                ("first", "second"), self.players(label), (1, -1), strict=False
            ):
                if claim.seat in (seat, "both"):
                    edge = sign * (first - second)
                    found[player].append((1 + edge) / 2 if self.in_shares else edge)
        assert claim.strategies == len(found)
        return {player: fmean(own) for player, own in found.items()}

    def Ranking(self, claim):
        self.ends(self.scores(claim), claim.worst, claim.best, unit=1)

    def BestReply(self, claim):
        assert (
            len({(self.players(n)[2 - claim.seat], *self.rules(n).values()) for n in self.edges})
            == 1
        )
        edges = {label: edge * (1 if claim.seat == 1 else -1) for label, edge in self.edges.items()}
        self.ends(edges, claim.worst, claim.best, unit=1)

    def GoingFirst(self, claim):
        assert not self.is_tug  # where no mean is known to be even
        alike = {n: edge for n, edge in self.edges.items() if len(set(self.players(n)[:2])) == 1}
        if not min(alike.values()) < 0 < max(alike.values()):
            alike = {label: abs(edge) for label, edge in alike.items()}
        assert claim.variants == len(alike)
        self.tied_ends(alike, claim.least, claim.most)
        usual = [label for label in alike if self.has_standard_rules(label)]
        if claim.standard or len(usual) == 1 < len(alike):
            assert [claim.standard and claim.standard.label] == usual
            self.duel(claim.standard)

    def Matchup(self, claim):
        first, second = claim.first, claim.second
        assert self.players(first.label)[:2] == self.players(second.label)[1::-1]
        assert self.rules(first.label) == self.rules(second.label)
        self.duel(first)
        self.duel(second)
        (a, b), (c, d) = self.worths(first.label), self.worths(second.label)
        if self.in_shares:
            wins, draws = (a + d) / 2, (2 - a - b - c - d) / 2
            assert claim.gain == approx(wins + draws / 2 - 0.5, abs=1e-9)
        else:
            assert claim.gain == approx((a - b + d - c) / 2, abs=1e-9)

    def Favoured(self, claim):
        assert not self.is_tug
        pair = self.players(claim.low.duel.label)
        edges = {label: edge for label, edge in self.edges.items() if self.players(label) == pair}
        signs = [(edge > 0) - (edge < 0) for edge in edges.values()]
        assert [claim.first, claim.second, claim.neither] == [signs.count(n) for n in (1, -1, 0)]
        self.tied_ends(edges, claim.low, claim.high)

    def estimates(self, pairs):
        for (subject, label), found in pairs:
            exact = self.exact(subject).get(label, math.nan)
            assert found.is_exact == (not math.isnan(exact))
            value = exact if found.is_exact else self.simulated(subject, label)
            assert found.value == approx(value, rel=1e-9, abs=1e-12)
            assert bool(found.why_none) == math.isnan(found.low)
            rows = self.longest(subject, label)
            if subject.kind == "chance" and not found.is_exact:
                hits, trials = (sum(row[name] for row in rows) for name in ("hits", "trials"))
                assert (found.low, found.high) == approx(binomtest(hits, trials).proportion_ci())
            elif len(rows) == 1 and not found.is_exact:
                stored = rows[0]["ci_low"], rows[0]["ci_high"]
                assert (found.low, found.high) == approx(stored, nan_ok=True)

    def Estimates(self, claim):
        (label,) = self.settings
        self.estimates(((subject, label), found) for subject, found in claim.values.items())

    def Apart(self, claim):
        self.estimates(((claim.subject, label), found) for label, found in claim.values.items())
        higher, lower = claim.values.values()
        one, other = (self.settings[label] | {"felt": 0} for label in claim.values)
        assert one != other
        widening = NormalDist().inv_cdf(1 - 0.025 / len(self.rows[claim.subject])) / 1.96
        reach = (higher.value - higher.low) + (lower.high - lower.value)
        assert higher.value - lower.value > widening * reach * 0.999

    def NotApart(self, claim):
        self.estimates(((claim.subject, label), found) for label, found in claim.values.items())
        assert len(self.rows[claim.subject]) <= claim.variants <= len(self.settings)
        known = [value for value in self.exact(claim.subject).values() if not math.isnan(value)]
        assert not known or min(known) == approx(max(known), rel=1e-8)

    def OpenRanking(self, claim):
        scores = self.scores(claim, self.simulated)
        assert (
            max(scores.values()) == approx(scores[claim.leaders[0]], abs=1e-9) == claim.score.value
        )
        if len(claim.leaders) == 1:
            assert sum(score >= claim.score.low for score in scores.values()) == 1
