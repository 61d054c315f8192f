"""The table that opens a study. It has every measure of every variant, with the seeds pooled."""

import pandas as pd

from pipeline.analysis import cells, duels, margins, percentiles
from pipeline.analysis.cells import Cells
from pipeline.analysis.measure import Measure
from pipeline.analysis.study import Study
from pipeline.support.wording import significant

PERCENTILES = {"median": 0.5, "95th percentile": 0.95}


def columns(study: Study, distributions: pd.DataFrame) -> list[Cells]:
    """A row for each variant; or, if there is only one variant, a row for each measure."""
    labels = study.variants.index
    levels = {name: percentiles.percentile(distributions, n) for name, n in PERCENTILES.items()}
    measures = [*study.possible, *(m for m in study.measures if m not in study.possible)]
    edge = duels.edge(study, study.measures, ["experiment"])
    if study.rivals and len(edge.known):
        measures.insert(2, edge)  # after the two goals
    parts = {m: {"value": m.known, **_spread(m, levels)} for m in measures}
    if len(labels) == 1:
        found = [Cells("measure", [measure.words for measure in measures])]
        for name in ("value", "sd", *PERCENTILES):
            rows = [part.get(name, pd.DataFrame()).reindex(labels) for part in parts.values()]
            found += _column(name, pd.concat(rows))
        return found
    found = cells.keys(study.variants, study.swept)
    for measure, part in parts.items():
        for name, rows in part.items():
            heading = measure.words if name == "value" else f"{name} of {measure.name}"
            found += _column(heading, rows.reindex(labels))
    return found


def _spread(measure: Measure, levels: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """A statistic's standard deviation and percentiles: rows of `value` and `text`, by label."""
    if "exact_sd" not in measure.rows:
        return {}
    sd = margins.sd(measure.known).dropna()
    texts = sd.map(significant).astype(str)
    texts = texts.where(measure.known["exact_sd"].notna(), "≈ " + texts)
    found = {"sd": pd.DataFrame({"value": sd, "text": texts})}
    for name, rows in levels.items():
        is_this = rows.index.get_level_values("statistic") == measure.name
        found[name] = rows[is_this].droplevel("statistic")
    return found


def _column(heading: str, rows: pd.DataFrame) -> list[Cells]:
    if "text" not in rows or rows["text"].isna().all():
        return []
    return [Cells(heading, rows["text"].fillna("").tolist(), True, rows["value"].tolist())]


def notes(study: Study, table: list[Cells]) -> list[str]:
    """What a reader has to know to read the table."""
    found = [cells.left_out(study, study.unsolved)]
    texts = [text for column in table if column.numeric for text in column.texts]
    if len(study.unsolved) or any(text.startswith("≈") for text in texts):
        pooling = f", {study.pooling}" if study.pooling else ""
        found.append(f"A value with ± or ≈ is simulated{pooling}; ± gives its 95% interval.")
    else:
        found.append("Every value is exact.")
    if any("edge" in (column.heading, *column.texts) for column in table):
        found.append("The edge is how far seat 1 is ahead of seat 2, by their goals.")
    return list(filter(None, found))
