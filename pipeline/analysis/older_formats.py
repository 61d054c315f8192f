"""Works out what formats 1 and 2 did not store of a statistic."""

from pathlib import Path

import pandas as pd

from pipeline.comparison import estimates
from pipeline.description import OURS
from pipeline.records import MAX_TAIL
from pipeline.store import reader
from pipeline.store.columns import KEY


def completed(statistics: pd.DataFrame, folder: Path) -> pd.DataFrame:
    """Rows of `statistics`, with the deviations and the interval wherever a file lacks them."""
    is_old = statistics[OURS + "sd"].isna()
    if not is_old.any():
        return statistics
    key, old = [*KEY, "statistic"], statistics[is_old]
    configs = reader.read(folder, ["distributions"], list(old["config"].unique()))
    values = reader.joined(configs, "distributions")[[*key, "value", "or_more", "hits", "exact"]]
    rows = old.reset_index(names="row").merge(values, on=key)
    seen, expected = rows["value"] - rows["mean"], rows["value"] - rows["exact_mean"]
    sums = pd.DataFrame(
        {
            "squares": rows["hits"] * seen**2,
            "cubes": rows["hits"] * seen**3,
            "variance": rows["exact"] * expected**2,
            "tail": rows["exact"] * rows["or_more"],
            "possible": rows["exact"] > 0,
        }
    )
    sums = sums.groupby(rows["row"]).sum().reindex(old.index)
    needed = estimates.trials_for_an_interval(old["trials"], sums["squares"], sums["cubes"])
    is_constant = (sums["possible"] == 1) & (sums["tail"] == 0)
    enough = (old["trials"] >= needed).where(old["std_error"] > 0, is_constant)
    error = old["std_error"].where(enough)
    leap = (sums["cubes"] / sums["squares"]).fillna(0)
    low, high = estimates.mean_interval(old["mean"], error, old["trials"], leap)
    found = {
        OURS + "sd": old["std_error"] * old["trials"] ** 0.5,
        OURS + "exact_sd": sums["variance"].where(sums["tail"] <= MAX_TAIL) ** 0.5,
    }
    filled = pd.DataFrame(found | {"ci_low": low, "ci_high": high}, old.index)
    return statistics.assign(**{name: statistics[name].fillna(filled[name]) for name in filled})
