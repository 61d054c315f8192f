"""Summarises a `policy` table, for a game in which a turn builds a total until the player stops.

A row gives the action for a range of totals, at one pair of scores.
"""

import shlex
from dataclasses import dataclass
from types import SimpleNamespace

import pandas as pd

from pipeline.description import Description


@dataclass(frozen=True, eq=False)
class Thresholds:
    """One policy: when its players stop."""

    players: str
    rows: pd.DataFrame
    words: SimpleNamespace  # the game's `policy_words`

    @property
    def sentence(self) -> str | None:
        """The policy in a few words, if it is as simple as that."""
        rows, words = self.rows, self.words
        _, banked, lowest, highest, action = words.columns
        stops, goes = (rows[rows[action] == word] for word in (words.stop, words.go))
        if stops.empty or goes.empty:
            return f"{'never' if stops.empty else 'always'} {words.stop}"
        for name, banked_weight in ((words.total, 0), (words.total_and_own, 1)):
            first_to_stop = (stops[lowest] + banked_weight * stops[banked]).min()
            if first_to_stop > (goes[highest] + banked_weight * goes[banked]).max():
                return f"{words.stop} when {name} reaches {first_to_stop}"
        return None

    @property
    def first_stop(self) -> pd.DataFrame:
        """The lowest total at which to stop, by banked score (down) and rival's score (across)."""
        rows, (other, banked, lowest, _, action) = self.rows, self.words.columns
        totals = rows[lowest].astype(float).where(rows[action] == self.words.stop)
        return totals.groupby([rows[banked], rows[other]]).min().unstack()

    @property
    def resumes(self) -> pd.DataFrame:
        """On the same grid, the lowest total above `first_stop` at which to go on again."""
        rows, (other, banked, lowest, _, action) = self.rows, self.words.columns
        scores, totals = [rows[banked], rows[other]], rows[lowest].astype(float)
        first = totals.where(rows[action] == self.words.stop).groupby(scores).transform("min")
        again = totals.where((rows[action] == self.words.go) & (totals > first))
        return again.groupby(scores).min().unstack()


def by_player(rows: pd.DataFrame, game: Description) -> list[Thresholds]:
    """One experiment's policies. Seats that play alike are joined."""
    assert game.policy_words
    words = SimpleNamespace(**game.policy_words)
    columns = list(words.columns)
    seats = {seat: part[columns].reset_index(drop=True) for seat, part in rows.groupby("seat")}
    if len(seats) == 2 and seats[1].equals(seats[2]):
        return [Thresholds("Both players", seats[1], words)]
    return [Thresholds(f"Player {seat}", part, words) for seat, part in seats.items()]


def distinct(table: pd.DataFrame | None, game: Description) -> list[Thresholds]:
    """Each different policy of a game once, named after the first experiment that plays it."""
    if table is None:
        return []
    found: dict[tuple[str, bytes], Thresholds] = {}
    # Those in which both seats are solved come first, as they give the plainest names.
    games = sorted(table.groupby("experiment", sort=False), key=lambda g: -g[1]["seat"].nunique())
    for label, rows in games:
        unseated = " ".join(w for w in shlex.split(label) if w.partition("=")[0] not in game.seats)
        for policy in by_player(rows, game):
            content = pd.util.hash_pandas_object(policy.rows, index=False).to_numpy().tobytes()
            named = Thresholds(f"{policy.players} in {label}", policy.rows, policy.words)
            found.setdefault((unseated, content), named)
    return list(found.values())
