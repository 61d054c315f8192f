"""Every claim about random sweeps is true and is in a table, and a false one would be caught."""

import re
import typing

import pytest

from pipeline.analysis import cards, contents, quantiles, sentences
from pipeline.analysis.claims import Best, Claim, Extremes, Fairest, claims
from pipeline.analysis.crossings import Crossings, Handovers
from pipeline.analysis.leaders import Cell
from pipeline.analysis.study import studies
from tests.analysis import sweeps
from tests.analysis.referee import Referee
from tests.helpers import cases

BATCHES, EACH = 2, cases(130)
UNREADABLE = re.compile(r"\bnan\b|<NA>|None|\(\)|  |with [,.;(]|=[,.) ]|going first|\bbet\b|fair\b")


def cells_of(part):
    if isinstance(part, Cell):
        yield part
    elif isinstance(part, tuple | list | dict):
        for item in part.values() if isinstance(part, dict) else part:
            yield from cells_of(item)


def falsified(claim):
    """The claim, made wrong in some ways."""
    if isinstance(claim, Extremes):
        if claim.highest.is_settled and claim.lowest.is_settled:
            yield Extremes(claim.lowest, claim.highest)
        yield claim._replace(lowest=claim.lowest._replace(is_settled=not claim.lowest.is_settled))
    elif isinstance(claim, Best) and claim.leaders.is_settled:
        first, *tied = claim.leaders.cells
        if tied:
            yield claim._replace(leaders=claim.leaders._replace(cells=tied))
        for row in first.measure.known.index.difference([c.row for c in claim.leaders.cells])[:1]:
            if not claim.goal or row in claim.labels:
                wrong = claim.leaders._replace(cells=[first._replace(row=row)])
                yield claim._replace(leaders=wrong)
    elif isinstance(claim, Crossings):
        yield claim._replace(level=claim.level + 100)
    elif isinstance(claim, Handovers):
        yield claim._replace(sign=-claim.sign)


@pytest.mark.parametrize("batch", range(BATCHES))
def test_every_claim_about_a_random_sweep_is_true(batch):
    sweeps.write_games()
    kinds = set()
    for number in range(batch * EACH, (batch + 1) * EACH):
        print(number, keys := sweeps.config(number))
        results = sweeps.results(keys)
        (study,), referee = studies(results), Referee(results)
        table = contents.main_table(study, distributions := quantiles.distributions(study))
        tables = filter(None, [table, contents.ranking(study)])
        shown = {text for table in tables for column in table.columns for text in column.texts}
        card = cards.card(study, claims(study), distributions)
        assert card.number in shown
        assert card.panel.rows["is_marked"].any()
        assert not UNREADABLE.search(card.caption)
        for claim in claims(study):
            print("   ", said := sentences.sentence(study, claim))
            assert not UNREADABLE.search(said)
            assert {cell.text for cell in cells_of(claim)} <= shown
            is_exactly = isinstance(claim, Crossings) and not claim.pairs
            assert is_exactly or next(cells_of(claim)).text in said
            referee.check(claim)
            kinds.add(type(claim))
            for wrong in falsified(claim):
                with pytest.raises(AssertionError):
                    referee.check(wrong)
    assert kinds >= set(typing.get_args(Claim)) - {Fairest, Handovers}  # which are rare
