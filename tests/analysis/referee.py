"""Checks a claim against the rows of `rates` and `statistics`, with no code of the analysis."""

import math
import re
from collections import defaultdict
from statistics import fmean

import pandas as pd
from pytest import approx
from scipy.stats import binomtest

NUMBER = r"[-+]?[\d,]*\.?\d+(?:e-\d+)?"


def numbers_in(cell):
    """A cell's value and margin as a reader takes them, and the size of its last digit."""
    value, *margin = re.findall(NUMBER, cell.text)
    scale = 0.01 if "%" in cell.text else 1
    digits, _, exponent = value.partition("e")
    last = 10.0 ** (int(exponent or 0) - len(digits.partition(".")[2]))
    numbers = [scale * float(text.replace(",", "")) for text in (value, *margin)]
    return numbers[0], numbers[1] if margin else math.inf if "(" in cell.text else 0, scale * last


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

    def runs(self, subject, label):
        """The longest run of each seed. Every seed has the same trials here."""
        rows = sorted(self.rows[subject].get(label, []), key=lambda row: row["trials"])
        return list({row["seed"]: row for row in rows}.values())

    def is_solved(self, label):
        return any(pd.notna(row["x"]) for rows in self.rows.values() for row in rows.get(label, []))

    def value(self, subject, label, simulated=False):
        runs = self.runs(subject, label)
        if self.is_solved(label) and not simulated:
            return runs[0]["x"] if runs else 0
        seeds = {row["seed"] for rows in self.rows.values() for row in rows.get(label, [])}
        return sum(row["y"] for row in runs) / len(seeds)

    def margin(self, subject, label):
        """That of its 95% interval; None for a simulated mean, which is not worked out here."""
        if self.is_solved(label):
            return 0
        if subject[0] == "mean":
            return None
        runs = self.runs(subject, label)
        hits, trials = (sum(row[name] for row in runs) for name in ("hits", "trials"))
        low, high = binomtest(hits, trials).proportion_ci()
        return max(high - hits / trials, hits / trials - low)

    def doubt(self, cell):
        """A cell's margin; or, if its trials are all alike, what so many could have missed."""
        if "all trials alike" not in cell.text:
            return numbers_in(cell)[1]
        subject = cell.measure.kind, cell.measure.name
        runs, value = self.runs(subject, cell.row), self.value(subject, cell.row)
        assert all(row["least"] == row["greatest"] == value for row in runs)
        every = [row for rows in self.rows[subject].values() for row in rows]
        farthest = max(abs(row[end] - value) for row in every for end in ("least", "greatest"))
        return 3.7 / sum(row["trials"] for row in runs) * farthest

    def goals(self, label):
        return self.game.goals_by_label.get(label, self.game.goals)

    def aim(self, goal):
        """The measure that a goal is about, and 1 if it should be high or -1 if low."""
        if goal in self.game.outcomes:
            return ("chance", goal), 1
        return ("mean", goal[4:]), 1 if goal.startswith("max") else -1

    def edge(self, label, simulated=False):
        (first, up), (second, down) = map(self.aim, self.goals(label))
        edge = up * self.value(first, label, simulated)
        return edge if first == second else edge - down * self.value(second, label, simulated)

    def gap(self, label):
        values = [sign * self.value(it, label) for it, sign in map(self.aim, self.goals(label))]
        return max(values) - min(values)

    def cell(self, cell, true=None):
        """The text of a cell is the true value, rounded."""
        subject = cell.measure.kind, cell.measure.name
        shown, margin, last_digit = numbers_in(cell)
        if true is None and cell.measure.name == "edge":
            true = self.edge(cell.row)
        elif true is None and cell.measure.name == "seat_gap":
            true = self.gap(cell.row)
        elif true is None:
            true = self.value(subject, cell.row)
            if (expected := self.margin(subject, cell.row)) is not None:
                assert margin == approx(expected, rel=0.06)
        assert shown == approx(
            true, abs=1.01 * max(last_digit, margin / 10 if margin < math.inf else 0)
        )
        return true

    def leaders(self, leaders, values, sign):
        """`values` has the true value and the margin of each cell that was in the running."""
        named = [(cell.row, cell.measure.name) for cell in leaders.cells]
        best = max(sign * value for value, _ in values.values())
        assert sign * values[named[0]][0] == approx(best, rel=2e-9, abs=1e-12)
        assert set(named) <= set(values)
        is_exact = [values[name][1] == 0 for name in named]
        assert leaders.is_settled == (len(named) == 1 or all(is_exact))
        if any(margin is None for _, margin in values.values()):
            return
        floor = max(sign * value - margin for value, margin in values.values())
        for name, (value, margin) in values.items():
            gap = sign * value + margin - floor
            assert (name in named) == (gap >= -1e-9 * abs(floor) - 1e-13 * (floor == 0))

    def among(self, leaders, pairs, sign=1):
        """`pairs` has the measure and the variant of each cell in the running."""
        for cell in leaders.cells:
            self.cell(cell)
        values = {(n, s[1]): (self.value(s, n), self.margin(s, n)) for s, n in pairs}
        self.leaders(leaders, values, sign)

    def having(self, subject, labels):
        """An unsolved variant has every statistic, which is 0 if it never came up."""
        is_mean = subject[0] == "mean"
        return [
            (subject, label)
            for label in labels
            if self.runs(subject, label) or (is_mean and not self.is_solved(label))
        ]

    def Values(self, claim):
        for cell in claim.cells:
            self.cell(cell)

    def Extremes(self, claim):
        cells = claim.highest.cells + claim.lowest.cells
        assert len({cell.measure.name for cell in cells}) == 1
        pairs = self.having((cells[0].measure.kind, cells[0].measure.name), self.settings)
        self.among(claim.highest, pairs)
        self.among(claim.lowest, pairs, -1)

    def Best(self, claim):
        def held(label):
            return {n: v for n, v in self.settings[label].items() if n not in claim.varied}

        labels = [label for label in self.settings if held(label) == held(claim.labels[0])]
        if not claim.goal:
            return self.tournament(claim, labels)
        assert claim.goal == self.goals(labels[0])[int(claim.seat or 1) - 1]
        subject, sign = self.aim(claim.goal)
        return self.among(claim.leaders, self.having(subject, labels), sign)

    def scores(self, labels, name, only_seat=""):
        """What each strategy gets in the pairings in which it sat."""
        scores, simulated = defaultdict(list), not all(map(self.is_solved, labels))
        for label in labels:
            for seat, sign in ((1, 1), (2, -1)):
                if only_seat in ("", str(seat)):
                    lead = sign * self.edge(label, simulated)
                    strategy = self.settings[label][f"player{seat}"]
                    scores[strategy].append(0.5 + lead / 2 if name == "share" else lead)
        return scores

    def tournament(self, claim, labels):
        name = claim.leaders.cells[0].measure.name
        scores = self.scores(labels, name, claim.seat)
        for cell in claim.leaders.cells:
            self.cell(cell, fmean(scores[cell.row]))
        margin = 0 if all(map(self.is_solved, labels)) else None
        self.leaders(claim.leaders, {(n, name): (fmean(s), margin) for n, s in scores.items()}, 1)

    def Seats(self, claim):
        for label, leaders in claim.leaders.items():
            self.among(leaders, [(("chance", goal), label) for goal in self.goals(label)])

    def Fairest(self, claim):
        first, *_ = map(self.cell, claim.leaders.cells)
        assert first == approx(min(map(self.gap, self.settings)), abs=1e-12)

    def heads_the_ranking(self, lead, held, sign):
        rules = set(re.findall(r"\w+=[\w.]+", f"{lead.where} {held}"))
        labels = [
            label
            for label, them in self.settings.items()
            if rules <= {f"{n}={v}".lower().removesuffix(".0") for n, v in them.items()}
        ]
        seat = "1" if "first seat" in held else "2" if "second seat" in held else ""
        means = {n: fmean(s) for n, s in self.scores(labels, lead.cell.measure.name, seat).items()}
        assert sign * self.cell(lead.cell, means[lead.who]) == max(sign * m for m in means.values())

    def Handovers(self, claim):
        for before, after in claim.pairs:
            assert before.who != after.who
            for lead in (before, after):
                if lead.cell.row not in self.settings:  # it is a strategy, in a tournament
                    self.heads_the_ranking(lead, claim.held, claim.sign)
                    continue
                subject = lead.cell.measure.kind, lead.cell.measure.name
                rivals = {pair.partition("=")[0] for pair in lead.who.split()}
                held = {n: v for n, v in self.settings[lead.cell.row].items() if n not in rivals}
                beside = [n for n, them in self.settings.items() if held.items() <= them.items()]
                best = max(claim.sign * self.value(subject, label) for label in beside)
                assert claim.sign * self.cell(lead.cell) == best

    def Crossings(self, claim):
        for cell in claim.exactly:
            assert self.cell(cell) == approx(claim.level, abs=1e-9)
            assert self.is_solved(cell.row)
        for pair in claim.pairs:
            before, after = (self.cell(cell) - claim.level for cell in pair)
            assert before * after < 0
            for gap, cell in zip((before, after), pair, strict=True):
                assert abs(gap) > 0.9 * self.doubt(cell)
            first, second = (self.settings[cell.row] for cell in pair)
            differing = {name.rstrip("12") for name in first if first[name] != second.get(name)}
            assert len(differing) == 1
