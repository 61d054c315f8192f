"""A change to stored counts that is too small for any statistical test still breaks their sums."""

import pandas as pd

from pipeline.comparison.tables import Tables
from pipeline.store.columns import RUN


def fail_what_does_not_add_up(tables: Tables, stored: Tables, decided: set[str]) -> int:
    """Give such tests a p-value of 0, and return how many they are.

    In the experiments that are `decided`, every trial has one of the outcomes.
    """
    rates, distributions = stored["rates"], stored["distributions"]
    left_over = rates["trials"] - rates.groupby(RUN)["hits"].transform("sum")
    may_have_none = ~rates["experiment"].isin(decided)
    outcomes_add_up = (left_over == 0) | (left_over > 0) & may_have_none
    counted = distributions.groupby([*RUN, "statistic"], observed=True)["hits"].transform("sum")
    values_add_up = counted == distributions["trials"]
    return _fail(tables["rates"], rates, "outcome", outcomes_add_up) + _fail(
        tables["statistics"], distributions, "statistic", values_add_up
    )


def _fail(tests: pd.DataFrame, rows: pd.DataFrame, name: str, adds_up: pd.Series) -> int:
    key = [*RUN, name]
    rate_is_right = (rows["hits"] / rows["trials"] == rows["rate"]) & rows["rate"].between(0, 1)
    sound = (adds_up & rate_is_right).groupby([rows[column] for column in key], observed=True).all()
    passed = {tuple(test) for test in sound.index[sound.to_numpy(bool)]}
    failed = [test not in passed for test in zip(*(tests[column] for column in key), strict=True)]
    tests.loc[failed, "p_value"] = 0.0
    return sum(failed)
