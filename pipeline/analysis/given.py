"""What the stored rows say of a condition: which trials they share, and how many met it."""

import re

import pandas as pd

from pipeline.analysis.study import Study
from pipeline.description import GIVEN, PAIRED, Description
from pipeline.store.columns import EXACT_GIVEN, PLAYED
from pipeline.support.wording import counted, percent

_CONDITION = re.compile(rf" {GIVEN}=('[^']*'|[^ ']+)(?=( {PAIRED}=true)?$)")


def dice_of(label: str, game: Description) -> str:
    """A text that is the same for variants that play the same dice."""
    if PAIRED in game.asked_with and label.endswith(f" {PAIRED}=true"):
        return PAIRED
    return _CONDITION.sub("", label) if GIVEN in game.asked_with else label


def as_played(runs: pd.DataFrame) -> pd.DataFrame:
    """Experiments with all the `trials` that they have played, and labels without a condition."""
    if not {GIVEN, PLAYED} <= set(runs):
        return runs
    is_asked = runs[PLAYED].notna()
    labels = [_CONDITION.sub("", label) for label in runs["experiment"]]
    return runs.assign(
        experiment=runs["experiment"].mask(is_asked, labels),
        trials=runs[PLAYED].fillna(runs["trials"]).astype("int64"),
    )


def lengths(study: Study) -> pd.Series:
    """To how many different lengths each variant has been played."""
    return as_played(study.runs)["trials"].groupby(study.runs["experiment"], sort=False).nunique()


def sentence(study: Study) -> str:
    """How many trials met the condition, or how likely it is; nothing if there is none."""
    if GIVEN not in study.game.asked_with:
        return ""
    runs = study.runs
    chances = runs[EXACT_GIVEN].dropna().unique()
    chance = percent(chances[0]) if len(chances) == 1 and runs[EXACT_GIVEN].notna().all() else ""
    if not study.is_played:
        return f"The condition has a chance of {chance}." if chance else ""
    played = runs[PLAYED].unique()
    if runs["trials"].nunique() > 1 or len(played) > 1:
        among = f"{_span(runs['trials'])} of {_span(runs[PLAYED])}"
        return f"Each row is about the trials that met its condition: {among}."
    met = f"{runs['trials'].iloc[0]:,} of {counted(played[0], 'trial')} met the condition"
    return f"{met}, whose exact chance is {chance}." if chance else f"{met}."


def titled(study: Study, title: str) -> str:
    """A figure's title, with how many trials met the condition."""
    if GIVEN not in study.game.asked_with or not study.is_played:
        return title
    condition = "each condition" if GIVEN in study.swept else study.runs[GIVEN].iloc[0]
    return f"{title} ({_span(study.runs['trials'])} trials met {condition})"


def _span(counts: pd.Series) -> str:
    return " to ".join(f"{count:,}" for count in dict.fromkeys([counts.min(), counts.max()]))


def sentences(study: Study) -> list[str]:
    """What a reader of stored results needs to know of the condition, the measures and the dice."""
    measures = [f"The measure {name} is {text}." for name, text in study.game.measures.items()]
    pairing = ["Paired variants have played the same dice."] * (PAIRED in study.game.asked_with)
    return list(filter(None, [sentence(study), *measures, *pairing]))
