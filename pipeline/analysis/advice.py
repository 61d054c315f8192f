"""The rows of the table `rule`, as a person reads them at the terminal and on the page."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import pandas as pd

from pipeline.analysis import cells
from pipeline.analysis.cells import Cells
from pipeline.analysis.measure import SAME
from pipeline.analysis.study import Study
from pipeline.description import BEST_RESPONSE
from pipeline.support.wording import figure, listing, percent, significant


@dataclass(frozen=True)
class Advice:
    """What some solved players should remember: a rule, or else a few decisions."""

    players: str
    remark: str
    rule: str = ""
    code: str = ""
    worths: list[Cells] = field(default_factory=list)  # of the rule, with a row for each player
    decisions: list[Cells] = field(default_factory=list)
    is_best: bool = True  # or else the rule errs, or may


def advice(study: Study, rows: pd.DataFrame, with_variant: bool = True) -> Iterator[Advice]:
    """Each different rule once, with all the solved players who have it."""
    seen, groups = set(), defaultdict(list)
    for key, part in rows.groupby(["experiment", "player", "strategy"], sort=False):
        label, seat, strategy = key
        others = [name for name in study.game.seats if name != study.game.seats[seat - 1]]
        others = [name for name in others if pd.notna(study.variants.at[label, name])]
        names = study.swept_rules if with_variant else []
        variant = study.describe(label, names + others if strategy == BEST_RESPONSE else names)
        if (player := (seat, strategy, variant)) not in seen:  # `optimal` ignores who it meets
            seen.add(player)
            rule = part["rule"].iloc[0]
            part = part.assign(variant=variant, is_alone=not others)
            groups[player if pd.isna(rule) else (strategy, rule, not others)].append(part)
    for parts in groups.values():
        group = pd.concat(parts)
        yield _decisions(group) if group["rule"].isna().all() else _rule(study, group)


def _players(rows: pd.DataFrame) -> str:
    first, variants = rows.iloc[0], rows["variant"].nunique()
    text = str(first["strategy"])
    if not first["is_alone"]:
        text += f" as player {listing([str(seat) for seat in sorted(set(rows['player']))], 'or')}"
    if variants > 1:
        return f"{text}, in the {len(rows)} cases below"
    return f"{text}, with {first['variant']}" if first["variant"] else text


def _worth(measure: str, value: float) -> str:
    return percent(value) if measure.startswith("chance") else figure(value)


def _rule(study: Study, rows: pd.DataFrame) -> Advice:
    first = rows.iloc[0].dropna()
    other = "partner" if len(study.game.goals) == 1 else "rival"
    is_response = first["strategy"] == BEST_RESPONSE
    remarks = [first["variables"]] if "variables" in first else []
    if is_response:
        remarks.append("The rule and its figures hold only while the other seats play as named.")
    is_best = rows["mistakes"].notna().all() and not rows["mistakes"].any()
    if not is_best:
        remarks.insert(0, _loss(rows, "" if is_response or first["is_alone"] else other))
    if rows["mistakes"].isna().any():
        remarks.append(f"It was not checked at every position that an erring {other} can cause.")
    elif not rows["mistakes"].any():
        remarks.append("It is perfect: it takes a best option at every position.")
        if (rows["best_worth_vs_random"] - rows["rule_worth_vs_random"]).abs().max() > 1e-9:
            remarks.append(f"To do better with a random {other}, one must count on its mistakes.")

    has_one_setting = is_response or first["is_alone"]
    headings = {
        "rule_worth": "by this rule" if has_one_setting else f"with a perfect {other}",
        "perfect_worth": "best possible",
        "rule_worth_vs_random": f"with a random {other}",
        "best_worth_vs_random": "best possible",
    }
    worths = cells.keys(rows, [name for name in ("variant", "player") if rows[name].nunique() > 1])
    worths += cells.column(rows, "measure", str)
    for name, heading in headings.items():
        if rows[name].notna().any():
            pairs = zip(rows["measure"], rows[name], strict=True)
            worths.append(
                Cells(heading, [_worth(m, v) if pd.notna(v) else "" for m, v in pairs], True)
            )
    if rows["mistakes"].notna().all() and rows["mistakes"].any():
        counts = zip(rows["mistakes"], rows["positions"], strict=True)
        worths.append(Cells("positions misplayed", [f"{m:,} of {p:,}" for m, p in counts], True))
    remark, code = " ".join(filter(None, remarks)), first.get("code", "")
    return Advice(_players(rows), remark, first["rule"], code, worths, is_best=bool(is_best))


def _loss(rows: pd.DataFrame, other: str) -> str:
    """What a rule loses, in its worst case. `other` is the other player, if that can vary."""
    settings = {
        ("rule_worth", "perfect_worth"): f" with a perfect {other}" if other else "",
        ("rule_worth_vs_random", "best_worth_vs_random"): f" with a random {other}",
    }
    for (by_rule, at_best), setting in settings.items():
        losses = (rows[at_best] - rows[by_rule]).abs().astype(float).fillna(0).to_numpy()
        worst = rows.iloc[losses.argmax()]
        if losses.max() > 0 and losses.max() > SAME * abs(worst[at_best]):
            measure = worst["measure"]
            is_chance = measure.startswith("chance")
            size = significant(losses.max() * (100 if is_chance else 1), 2)
            return (
                f"It is not perfect:{setting} it loses {'up to ' if len(rows) > 1 else ''}{size}"
                f"{' percentage points' if is_chance else ''} of the {measure} "
                f"({_worth(measure, worst[by_rule])}, where {_worth(measure, worst[at_best])} is "
                "possible)."
            )
    if rows["mistakes"].fillna(0).any():
        return "It is not perfect, but its mistakes cost nothing in the cases below."
    return ""


def _decisions(rows: pd.DataFrame) -> Advice:
    measure, perfect = rows.iloc[0][["measure", "perfect_worth"]]
    remark = (
        "No short rule was found for these options. These decisions matter most: they come up "
        "often, and even the next best option costs much. "
        f"Perfect play is worth {_worth(measure, perfect)} (the {measure})."
    )
    decisions = [
        *cells.keys(rows, ["position", "option"]),
        *cells.column(rows, "next_best", str, "next best"),
        *cells.column(rows, "cost", lambda cost: _worth(measure, cost), "its cost"),
        *cells.column(rows, "visits", "{:#.3g}".format, "times a perfect game"),
    ]
    return Advice(_players(rows), remark, decisions=decisions)
