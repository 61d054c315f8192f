"""Puts the results of a run in their folder."""

import dataclasses
import logging
import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from pipeline.analysis import contents
from pipeline.comparison.tables import Answered, distribution_rows
from pipeline.config.experiment import Config
from pipeline.dice.stream import STREAM_VERSION
from pipeline.errors import InputError, PipelineWarning
from pipeline.games import names, registry
from pipeline.games.definition import Depth
from pipeline.runner.schedule import Job
from pipeline.store import frames, orphans, parquet, reader, schemas, sources
from pipeline.store.columns import Layout
from pipeline.store.results import TESTED, Results
from pipeline.store.writer import Parts, Writer
from pipeline.support import fingerprint
from pipeline.support.limits import MAX_SIMPLIFIED, USUAL_CONDITIONS
from pipeline.support.wording import counted
from pipeline.workflow import result_tables, single_trials
from pipeline.workflow.solver import SeriesKey, Solved

MAX_CHOICES, MAX_CHOICES_A_CONFIG = 200_000, 2_000_000  # stored rows

log = logging.getLogger(__name__)

Plan = list[tuple[Config, list[Solved]]]


def depth_for(config: Config) -> Depth:
    """How much to work out for each game of a config whose results will be stored."""
    games = len({experiment.label for experiment in config.experiments})
    rows = min(MAX_CHOICES, MAX_CHOICES_A_CONFIG // games)
    conditions = USUAL_CONDITIONS if games <= MAX_SIMPLIFIED else None
    return Depth(policies=True, policy_rows=rows, conditions=conditions, to_be_played=True)


def layouts(plan: Plan, out: Path) -> dict[str, Layout]:
    """The columns that the folder's tables will have, or the refusal of a clash."""
    games = [game for _, solved in plan for game in result_tables.described(solved).values()]
    replaced = {str(config.name) for config, _ in plan}
    return schemas.layouts(out, games, registry.described(), replaced)


def as_played(solved: Sequence[Solved], jobs: Mapping[SeriesKey, Job]) -> list[Solved]:
    """The experiments, with the statistics that have come up in a game that was not explored."""
    found = []
    for entry in solved:
        if entry.setup.solve is None:
            statistics = sorted(jobs[entry.series_key].tallies[entry.trials].statistics)
            about = entry.experiment.game.description
            if not statistics and not entry.setup.outcomes:
                raise InputError(f"{entry.experiment.label}: {names.NOTHING_TO_COUNT}")
            names.check(dataclasses.replace(about, statistics=dict.fromkeys(statistics, "")))
            setup = dataclasses.replace(entry.setup, statistics=statistics)
            entry = dataclasses.replace(entry, setup=setup)
        found.append(entry)
    return found


def answers(
    config: Config, solved: Sequence[Solved], jobs: Mapping[SeriesKey, Job]
) -> list[Answered]:
    """Each experiment with its tally."""
    return [result_tables.answered(config, s, jobs[s.series_key].tallies[s.trials]) for s in solved]


def store(
    config: Config,
    solved: Sequence[Solved],
    jobs: Mapping[SeriesKey, Job],
    writer: Writer,
    wanted: Collection[str],
) -> Results:
    """Write all tables of a config, and return the tested and the `wanted` ones."""
    name, answered = str(config.name), answers(config, solved, jobs)
    results = result_tables.compared(config, solved, answered, wanted)
    policies = {
        t: rows.assign(config=name) for t, rows in result_tables.policy_tables(solved).items()
    }
    tables: dict[str, Parts] = {table: [results.tables[table]] for table in TESTED}
    tables["distributions"] = distribution_rows(answered)
    tables |= {table: [frames.with_fields_packed(rows, table)] for table, rows in policies.items()}
    if single_trials.to_record(solved):
        tables["trials"] = single_trials.trial_rows(name, solved, jobs)
    about = {
        "name": name,
        "source": config.source,
        "source_is_path": Path(config.source).exists(),  # and not just the end of one
        "title": config.title,
        "alpha": config.alpha,
        "experiments": config.resolved,
        "sources": {
            game.name: sources.as_stored(game.sources, game.description.file, writer.folder)
            for game in dict.fromkeys(experiment.game for experiment in config.experiments)
            if game.sources
        },
    }
    dropped = _no_longer_listed(writer.folder, name, solved)
    writer.write(about, results.games.values(), _run_id(config, solved, answered), tables)
    if dropped:
        message = f"{config.source} no longer lists {counted(dropped, 'stored experiment')}"
        warnings.warn(f"{message}, whose rows are now gone", PipelineWarning, stacklevel=2)
    as_stored = {t: frames.fit(rows, writer.layouts[t]) for t, rows in results.tables.items()}
    return dataclasses.replace(results, tables=as_stored)


def _run_id(config: Config, solved: Sequence[Solved], answered: Sequence[Answered]) -> str:
    """A hash of what was asked for and what was counted, which is the same on a rerun."""
    counts = [answer.counts for answer in answered]
    asked = [(a.key, s.experiment.record_trials) for a, s in zip(answered, solved, strict=True)]
    versions = parquet.FORMAT_VERSION, STREAM_VERSION
    return fingerprint.of(versions, config.title, config.alpha, *asked, *counts)[:16]


def _no_longer_listed(folder: Path, name: str, solved: Sequence[Solved]) -> int:
    """How many stored experiments get no new row. One whose trials change is not among them."""
    stored = reader.stored_experiments(folder, name)
    before = Counter(zip(stored["experiment"], stored["seed"], strict=True))
    return (before - Counter((s.experiment.label, s.experiment.seed) for s in solved)).total()


def mention_orphans(folder: Path, names: Iterable[str]) -> None:
    """Say which of these stored configs are gone."""
    for name in sorted(names):
        if orphans.is_gone(folder, name):
            remedy = contents.command(folder, "remove", name)
            log.info("The config of the results %s is gone. To remove them: %s", name, remedy)
