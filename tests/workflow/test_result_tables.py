"""What the results store of their games."""

from pathlib import Path

import pipeline
from pipeline.analysis.study import studies
from pipeline.store import reader
from tests.helpers import write


def test_the_goals_of_three_seats_are_stored_beside_those_of_two():
    pipeline.run(write("{game: pig-party, seats: [2, 3], target: 4, trials: 9}"))
    (results,) = reader.read(Path("results"), ["rates", "statistics"])
    (study,) = studies(results)
    two, three = study.variants.index
    assert list(study.goals_of(two)) == ["player1_wins", "player2_wins"]
    assert list(study.goals_of(three)) == ["player1_wins", "player2_wins", "player3_wins"]
    assert list(study.game.goals_by_label) == [three]
