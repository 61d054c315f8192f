"""Plays configs, compares the counts with the exact answers, and stores the tables."""

import contextlib
import logging
import tempfile
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd
from loky import cpu_count

from pipeline.config.experiment import Config, Faults
from pipeline.config.files import read_all
from pipeline.games.definition import Depth
from pipeline.runner import Engine, schedule
from pipeline.runner.checkpoints import Checkpoints
from pipeline.runner.pool import Cores, Pool
from pipeline.runner.schedule import Job
from pipeline.store import reader, schemas
from pipeline.store.columns import KEY
from pipeline.store.results import Results
from pipeline.store.writer import Writer
from pipeline.support import files, solution_cache
from pipeline.support.wording import counted
from pipeline.workflow import result_tables, single_trials, storage
from pipeline.workflow.solver import SeriesKey, Solver, solve
from pipeline.workflow.storage import Plan

log = logging.getLogger(__name__)

SOLUTIONS = Path(files.CACHE, "solutions")

Jobs = dict[SeriesKey, Job]


@dataclass(frozen=True)
class Options:
    """How to play. None of it changes a count."""

    workers: int | None = None
    engine: Engine = Engine.VECTOR
    fresh: bool = False
    scheduler: str | None = None


USUAL = Options()


def run(
    places: Sequence[Path], out: Path, options: Options, wanted: Collection[str] = ()
) -> list[Results]:
    """Run the configs in these files and folders, and store their results in `out`.

    What is returned has the tested tables, and any further ones that are `wanted`.
    """
    with contextlib.ExitStack() as stack:
        new_solutions = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        plan = _plan(places, out, options, new_solutions)
        pool = stack.enter_context(contextlib.closing(_pool(options)))
        workspace = stack.enter_context(files.locked(out, "run"))
        solution_cache.keep(new_solutions, out / SOLUTIONS)
        storage.layouts(plan, out)  # refuses a clash of columns before anything is played
        single_trials.warn_if_too_large([solved for _, solved in plan], out)
        checkpoints = Checkpoints(out / files.CACHE)
        jobs = _jobs(plan, options, checkpoints)
        _say_what_is_left(jobs)
        schedule.play(list(jobs.values()), pool, checkpoints)
        plan = [(config, storage.as_played(solved, jobs)) for config, solved in plan]
        writer = Writer(out, workspace, storage.layouts(plan, out), options.fresh)
        schemas.widen(out, writer.layouts, workspace)
        stored = [storage.store(config, solved, jobs, writer, wanted) for config, solved in plan]
    storage.mention_orphans(out, reader.stored_files(out).keys() - {r.name for r in stored})
    return stored


def simulate(config: Config, wanted: Collection[str] = (), options: Options = USUAL) -> Results:
    """Run a config, and store nothing."""
    solved, checkpoints = solve(config, Depth(to_be_played=True)), Checkpoints()
    jobs = _jobs([(config, solved)], options, checkpoints)
    with contextlib.closing(_pool(options)) as pool:
        schedule.play(list(jobs.values()), pool, checkpoints)
    solved = storage.as_played(solved, jobs)
    return result_tables.compared(config, solved, storage.answers(config, solved, jobs), wanted)


def dry_run(places: Sequence[Path], out: Path, options: Options) -> tuple[pd.DataFrame, int, float]:
    """The experiments with the trials that each has `done`; the trials to play; and the seconds."""
    plan = _plan(places, out, options, None)
    storage.layouts(plan, out)  # refuses a clash of columns
    single_trials.warn_if_too_large([solved for _, solved in plan], out)
    jobs = _jobs(plan, options, Checkpoints(out / files.CACHE, read_only=True))
    rows = []
    for config, solved in plan:
        for entry in solved:
            done = max(n for n in jobs[entry.series_key].tallies if n <= entry.trials)
            rows.append(
                (config.name, entry.experiment.label, entry.experiment.seed, entry.trials, done)
            )
    listing = pd.DataFrame(rows, columns=[*KEY, "done"])
    workers = min(options.workers or cpu_count(), cpu_count())
    seconds = schedule.seconds_for(list(jobs.values()), workers)
    return listing, _to_play(jobs), seconds


def _plan(places: Sequence[Path], out: Path, options: Options, new_solutions: Path | None) -> Plan:
    faults = Faults()
    configs, solver = read_all(places, faults), Solver(faults, options.workers)
    faults.check()  # at once, since solving can take a while
    depths = [replace(storage.depth_for(config), is_fresh=options.fresh) for config in configs]
    folders = solution_cache.Folders(None if options.fresh else out / SOLUTIONS, new_solutions)
    with solution_cache.using(folders):
        pairs = list(zip(configs, depths, strict=True))
        solver.solve_ahead((e, depth) for config, depth in pairs for e in config.experiments)
        plan = [(config, solver.solve(config, depth)) for config, depth in pairs]
    faults.check()
    return plan


def _pool(options: Options) -> Pool:
    if options.scheduler is None:
        return Cores(options.workers)
    from pipeline.runner.cluster import Cluster

    return Cluster(options.scheduler)


def _jobs(plan: Plan, options: Options, checkpoints: Checkpoints) -> Jobs:
    sharing = defaultdict(list)
    for _, solved in plan:
        for entry in solved:
            sharing[entry.series_key].append(entry)
    series = {key: group[0].series(options.engine) for key, group in sharing.items()}
    if options.fresh:
        checkpoints.discard(series.values())
    return {
        key: Job(series[key], (entry.trials for entry in group), checkpoints.known(series[key]))
        for key, group in sharing.items()
    }


def _to_play(jobs: Jobs) -> int:
    return sum(job.to_play for job in jobs.values())


def _say_what_is_left(jobs: Jobs) -> None:
    left = _to_play(jobs)
    done = sum(job.stretches[-1].stop for job in jobs.values()) - left
    if not left:
        log.info("Nothing to play: every trial is in the checkpoints. --fresh plays them again.")
    else:
        log.info("Playing %s%s.", counted(left, "trial"), f"; {done:,} are done" if done else "")
