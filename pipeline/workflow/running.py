"""Plays configs, compares the counts with the exact answers, and stores the tables."""

import contextlib
import hashlib
import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from pipeline import files
from pipeline.comparison.tables import Answered, compared_tables
from pipeline.config.experiment import Config, Faults
from pipeline.config.files import read_all
from pipeline.dice.stream import STREAM_VERSION
from pipeline.runner import schedule
from pipeline.runner.checkpoints import Checkpoints
from pipeline.runner.chunks import Series
from pipeline.runner.engine import Engine
from pipeline.runner.pool import Pool, Threads, cores
from pipeline.runner.schedule import Job, OnProgress
from pipeline.store.reading import Results
from pipeline.store.schema import FORMAT_VERSION, KEY
from pipeline.store.writing import Writer
from pipeline.wording import counted
from pipeline.workflow import extras
from pipeline.workflow.solving import SeriesKey, Solved, Solver, conformed, key_columns, solve

log = logging.getLogger(__name__)

Plan = list[tuple[Config, list[Solved]]]
Jobs = dict[SeriesKey, Job]


def _unseen(trials: int, work: float) -> AbstractContextManager[OnProgress]:
    return contextlib.nullcontext(lambda trials, work: None)


@dataclass(frozen=True)
class Options:
    """How to play. None of it changes a count."""

    workers: int | None = None
    engine: Engine = Engine.VECTOR
    fresh: bool = False
    scheduler: str | None = None
    # Given the trials and the work to be done, this shows the progress.
    progress: Callable[[int, float], AbstractContextManager[OnProgress]] = _unseen


def run(places: Sequence[Path], out: Path, options: Options) -> list[Results]:
    """Run the configs in these files and folders, and store their results in `out`."""
    plan = _plan(places)
    with contextlib.closing(_pool(options)) as pool, files.locked(out, "run") as workspace:
        extras.warn_if_too_large([solved for _, solved in plan], out)
        checkpoints = Checkpoints(out / files.CACHE)
        jobs = _jobs(plan, options, checkpoints)
        _say_what_is_left(jobs)
        _play(jobs, pool, checkpoints, options)
        writer = Writer(out, workspace, options.fresh)
        return [_store(config, solved, jobs, writer) for config, solved in plan]


def simulate(config: Config, options: Options) -> Results:
    """Run a config, and store nothing."""
    solved, checkpoints = solve(config), Checkpoints()
    jobs = _jobs([(config, solved)], options, checkpoints)
    with contextlib.closing(_pool(options)) as pool:
        _play(jobs, pool, checkpoints, options)
    return _compare(config, solved, jobs)


def dry_run(places: Sequence[Path], out: Path, options: Options) -> tuple[pd.DataFrame, int, float]:
    """The experiments with the trials that each has `done`; the trials to play; and the seconds."""
    plan = _plan(places)
    extras.warn_if_too_large([solved for _, solved in plan], out)
    jobs = _jobs(plan, options, Checkpoints(out / files.CACHE, read_only=True))
    rows = []
    for config, solved in plan:
        for one in solved:
            done = max(n for n in jobs[one.series_key].tallies if n <= one.trials)
            rows.append((config.name, one.experiment.label, one.experiment.seed, one.trials, done))
    listing = pd.DataFrame(rows, columns=[*KEY, "done"])
    # The rules on Die objects hold the GIL, so more threads do not help them.
    workers = 1 if options.engine is Engine.DIE else min(options.workers or cores(), cores())
    seconds = schedule.seconds_for(list(jobs.values()), workers)
    return listing, _to_play(jobs), seconds


def _plan(places: Sequence[Path]) -> Plan:
    faults = Faults()
    configs, solver = read_all(places, faults), Solver(faults)
    faults.check()  # at once, since solving can take a while
    plan = [(config, solver.solve(config)) for config in configs]
    faults.check()
    return plan


def _pool(options: Options) -> Pool:
    if options.scheduler is None:
        return Threads(options.workers)

    from pipeline.runner.cluster import Cluster

    return Cluster(options.scheduler)


def _jobs(plan: Plan, options: Options, checkpoints: Checkpoints) -> Jobs:
    sharing = defaultdict(list)
    for _, solved in plan:
        for one in solved:
            sharing[one.series_key].append(one)
    jobs = {}
    for (label, seed), group in sharing.items():
        first = group[0]
        series = Series(
            first.experiment.game, first.setup, label, seed, first.exact.work, options.engine
        )
        known = {} if options.fresh else checkpoints.known(series)
        jobs[label, seed] = Job.of(series, (one.trials for one in group), known)
    return jobs


def _to_play(jobs: Jobs) -> int:
    return sum(job.to_play for job in jobs.values())


def _say_what_is_left(jobs: Jobs) -> None:
    left = _to_play(jobs)
    done = sum(job.stretches[-1].stop for job in jobs.values()) - left
    if not left:
        log.info("Nothing to play: every trial is in the checkpoints. --fresh plays them again.")
    else:
        log.info("Playing %s%s.", counted(left, "trial"), f"; {done:,} are done" if done else "")


def _play(jobs: Jobs, pool: Pool, checkpoints: Checkpoints, options: Options) -> None:
    trials = _to_play(jobs)
    work = sum(job.to_play * job.series.work for job in jobs.values())
    if trials:
        with options.progress(trials, work) as on_progress:
            schedule.play(jobs.values(), pool, checkpoints, on_progress)


def _compare(config: Config, solved: list[Solved], jobs: Jobs) -> Results:
    answers = [
        Answered(
            key_columns(config, s), s.experiment.game, s.exact, jobs[s.series_key].tallies[s.trials]
        )
        for s in solved
    ]
    tables = conformed(compared_tables(answers, config.alpha))
    return Results(config.name or "", tables, config.title, config.alpha, config.source)


def _store(config: Config, solved: list[Solved], jobs: Jobs, writer: Writer) -> Results:
    results = _compare(config, solved, jobs)
    if (policy := extras.policy_table(solved, config.name)) is not None:
        results.tables["policy"] = policy
    recorded = [(jobs[key].series, count) for key, count in extras.to_record(solved).items()]
    trials = extras.trial_rows(recorded) if recorded else None
    # What is asked for decides every count, so it can stand for the run: no clock is needed.
    asked = [(key_columns(config, one), one.experiment.record_trials) for one in solved]
    parts = (FORMAT_VERSION, STREAM_VERSION, config.title, config.alpha, asked)
    mark = hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]
    writer.write(config, mark, results.tables, trials)
    return results
