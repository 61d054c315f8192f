"""Every claim about hundreds of random sweeps is true, and a false one would be caught."""

import dataclasses
import re
import typing

import pytest

from pipeline.analysis import findings
from pipeline.analysis.findings import sentences
from pipeline.analysis.findings.claims import Claim, Course
from pipeline.analysis.study import studies
from tests.analysis import sweeps
from tests.analysis.referee import Referee

BATCHES, EACH = 2, 130
UNREADABLE = re.compile(
    r"\de[+-]\d|[ +-]0\.000(%| points)|\bnan\b|<NA>|None|\(\)|  |with [,.;]|=[,.) ]"
)


def falsified(claim):
    """The claim, with each of its numbers made wrong in turn."""
    if isinstance(claim, bool | str | Course) or claim is None:
        return
    if isinstance(claim, int | float):
        yield from [claim + 1] if claim == claim else []
    elif dataclasses.is_dataclass(claim):
        for name, part in vars(claim).items():
            yield from (dataclasses.replace(claim, **{name: wrong}) for wrong in falsified(part))
    elif hasattr(claim, "_replace"):
        for name in set(claim._fields) & {"value", "edge", "duel", "others"}:
            yield from (claim._replace(**{name: w}) for w in falsified(getattr(claim, name)))
    elif isinstance(claim, dict):
        for key, part in claim.items():
            yield from (claim | {key: wrong} for wrong in falsified(part))


@pytest.mark.parametrize("batch", range(BATCHES))
def test_every_claim_about_a_random_sweep_is_true(batch):
    sweeps.write_games()
    kinds = set()
    for number in range(batch * EACH, (batch + 1) * EACH):
        print(number, keys := sweeps.config(number))
        results = sweeps.results(keys)
        (study,), referee = studies(results), Referee(results)
        referee.check(held := findings.held(study))
        for claim in findings.claims(study):
            print("   ", said := sentences.told(study, claim, held))
            assert not UNREADABLE.search(said)
            referee.check(claim)
            kinds.add(type(claim))
            for wrong in falsified(claim):
                with pytest.raises(AssertionError):
                    referee.check(wrong)
    assert kinds == set(typing.get_args(Claim))
