"""Fails if two folders of results differ in any count: same_counts.py COMMITTED REGENERATED."""

import sys

import pandas as pd

KEY = ["config", "experiment", "seed", "trials"]
COUNTS = {"rates": ["outcome", "hits"], "distributions": ["statistic", "value", "hits"]}

for table, columns in COUNTS.items():
    # Which empty rows a distribution lists depends on the last digits of its exact tail.
    old, new = (
        pd.read_parquet(f"{folder}/{table}", columns=KEY + columns).query("hits > 0")
        for folder in sys.argv[1:]
    )
    differing = old.merge(new, how="outer", indicator=True).query("_merge != 'both'")
    if len(differing) or old.empty:
        sys.exit(f"{table}: the regenerated counts differ from the committed ones\n{differing}")
    print(f"{table}: all {len(old):,} counts are the same")
