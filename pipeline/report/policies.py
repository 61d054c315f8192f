"""What a stored policy comes down to."""

import shlex
from collections.abc import Sequence

import pandas as pd

from pipeline.description import PolicyWords


def by_player(rows: pd.DataFrame, words: PolicyWords) -> list[tuple[str, pd.DataFrame]]:
    """One experiment's policies, each with who follows it. Seats that play alike are joined."""
    columns = list(words.columns)
    seats = {seat: own[columns].reset_index(drop=True) for seat, own in rows.groupby("seat")}
    if len(seats) == 2 and seats[1].equals(seats[2]):
        return [("Both players", seats[1])]
    return [(f"Player {seat}", own) for seat, own in seats.items()]


def in_a_sentence(rows: pd.DataFrame, words: PolicyWords) -> str | None:
    """A policy in a few words, if it is as simple as that."""
    _, own, lowest, highest, action = words.columns
    stops, goes = (rows[rows[action] == word] for word in (words.stop, words.go))
    if stops.empty or goes.empty:
        return f"{'never' if stops.empty else 'always'} {words.stop}"
    for name, share_of_own in ((words.total, 0), (words.total_and_own, 1)):
        first_to_stop = (stops[lowest] + share_of_own * stops[own]).min()
        if first_to_stop > (goes[highest] + share_of_own * goes[own]).max():
            return f"{words.stop} when {name} reaches {first_to_stop}"
    return None


def first_stop(rows: pd.DataFrame, words: PolicyWords) -> pd.DataFrame:
    """The lowest total at which to stop, by one's own score (down) and the other's (across)."""
    other, own, lowest, _, action = words.columns
    totals = rows[lowest].astype(float).where(rows[action] == words.stop)
    return totals.groupby([rows[own], rows[other]]).min().unstack()


def distinct(
    policy: pd.DataFrame, words: PolicyWords, seats: Sequence[str]
) -> list[tuple[str, pd.DataFrame]]:
    """Each different policy of a game once, named after the first experiment that plays it."""
    found: dict[tuple[str, bytes], tuple[str, pd.DataFrame]] = {}
    # Those in which both seats are solved come first, as they give the plainest names.
    games = sorted(policy.groupby("experiment", sort=False), key=lambda g: -g[1]["seat"].nunique())
    for label, rows in games:
        unseated = " ".join(w for w in shlex.split(label) if w.partition("=")[0] not in seats)
        for players, own in by_player(rows, words):
            content = pd.util.hash_pandas_object(own, index=False).to_numpy().tobytes()
            found.setdefault((unseated, content), (f"{players} in {label}", own))
    return list(found.values())
