import pandas as pd
import pytest

import pipeline
from tests.helpers import write
from tests.rules.games import save, source


@pytest.mark.parametrize("table", [None, "statistics", "distributions"])
def test_a_table_has_only_the_parameters_of_its_games(table):
    def parameters(rows):
        return list(rows.loc[:, "game" : "statistic" if table else "outcome"])[1:-1]

    assert parameters(pipeline.exact("craps", table=table)) == []
    played = pipeline.simulate("craps,yahtzee", trials=9, table=table)
    assert parameters(played) == ["sides", "dice", "rolls", "keep"]


def test_trials_have_the_swept_parameters_and_stored_files_keep_their_columns():
    keys = {"rolls": [1, 2], "sides": 4, "trials": 5, "record_trials": 5}
    rates = pipeline.run(write(str({"game": "yahtzee"} | keys)))
    played = pipeline.simulate("yahtzee", table="trials", **keys)
    assert list(played)[:5] == ["config", "experiment", "seed", "rolls", "trial"]
    assert played["rolls"].tolist() == [1] * 5 + [2] * 5
    assert len(pipeline.simulate("yahtzee", table="trials", where={"rolls": 2}, **keys)) == 5
    assert "rolls" not in pd.read_parquet("results/trials")
    assert "win_above" in pd.read_parquet("results/rates")
    assert "win_above" in rates


def test_a_swept_parameter_gives_way_to_a_statistic_of_its_name():
    game = save(source("return End(stake=2 * self.stake)", "stake: float = 1\noutcomes = ()"))
    rows = pipeline.simulate(game, stake=[0.5, 3], trials=1, table="trials")
    assert rows[["parameter_stake", "stake"]].to_numpy().tolist() == [[0.5, 1], [3, 6]]
