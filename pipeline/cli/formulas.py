"""Prints the exact distribution of one formula."""

from pipeline.cli.output import show_rows
from pipeline.cli.streams import show
from pipeline.description import OURS
from pipeline.store.results import Results
from pipeline.support.wording import figure, percent

MAX_ROWS, BAR_WIDTH, FAR_TAIL = 36, 40, 1e-4


def show_distribution(results: Results) -> None:
    """The mean, and each value's chance. Many values are grouped, with a row for each far tail."""
    about, rows = results.tables["statistics"].iloc[0], results.tables["distributions"]
    fraction = f" ({about['exact_fraction']})" if "/" in str(about["exact_fraction"]) else ""
    spread = f"mean {figure(about['exact_mean'])}{fraction}, sd {figure(about[OURS + 'exact_sd'])}"
    show(f"{about['experiment']}\n  {spread}\n")
    groups, chances, above = rows["value"], rows["exact"], rows["exact"][::-1].cumsum()[::-1]
    if len(rows) > MAX_ROWS + 2:
        low, high = groups[(chances.cumsum() > FAR_TAIL) & (above > FAR_TAIL)].iloc[[0, -1]]
        groups = (groups.clip(low - 1, high + 1) - low) // ((high - low) // MAX_ROWS + 1)
    lines, sums = [("total", "chance", "at least", "")], chances.groupby(groups).sum()
    for group, values in rows["value"].groupby(groups):
        span = "..".join(map(str, values.iloc[[0, -1]].unique()))
        bar = "#" * round(BAR_WIDTH * sums[group] / sums.max())
        at_least = above[values.index[0]] / above.max()
        lines.append((span, percent(sums[group]), percent(at_least), bar))
    show_rows(lines, [True, True, True, False], indent="  ")
