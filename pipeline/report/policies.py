"""What a stored policy comes down to."""

import shlex

import pandas as pd

_CHOICES = ["opponent", "banked", "turn_total_from", "turn_total_to", "action"]


def by_player(rows: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    """One experiment's policies, each with who follows it. Seats that play alike are joined."""
    seats = {seat: own[_CHOICES].reset_index(drop=True) for seat, own in rows.groupby("seat")}
    if len(seats) == 2 and seats[1].equals(seats[2]):
        return [("Both players", seats[1])]
    return [(f"Player {seat}", own) for seat, own in seats.items()]


def in_a_sentence(rows: pd.DataFrame) -> str | None:
    """A policy in a few words, if it is as simple as that."""
    passes, rolls = (rows[rows["action"] == action] for action in ("pass", "roll"))
    if passes.empty or rolls.empty:
        return "never pass" if passes.empty else "always pass"
    for name, base in (("the turn's total", 0), ("the score", 1)):
        lowest = (passes["turn_total_from"] + base * passes["banked"]).min()
        if lowest > (rolls["turn_total_to"] + base * rolls["banked"]).max():
            return f"pass when {name} reaches {lowest}"
    return None


def first_pass(rows: pd.DataFrame) -> pd.DataFrame:
    """The lowest turn total at which to pass, by banked score (down) and opponent (across)."""
    totals = rows["turn_total_from"].where(rows["action"] == "pass")
    return totals.groupby([rows["banked"], rows["opponent"]]).min().unstack()


def distinct(policy: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    """Each different policy of a config once, named after the first game that it is played in."""
    found: dict[tuple[str, bytes], tuple[str, pd.DataFrame]] = {}
    # Games in which both seats are solved come first, as they give the plainest names.
    games = sorted(policy.groupby("experiment", sort=False), key=lambda g: -g[1]["seat"].nunique())
    for label, rows in games:
        for players, own in by_player(rows):
            content = pd.util.hash_pandas_object(own, index=False).to_numpy().tobytes()
            rules = " ".join(word for word in shlex.split(label) if not word.startswith("player"))
            found.setdefault((rules, content), (f"{players} in {label}", own))
    return list(found.values())
