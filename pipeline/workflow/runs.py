"""Plays configs, compares the counts with the exact answers, and stores the tables."""

import contextlib
import logging
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd
from loky import cpu_count

from pipeline.analysis import cards, contents
from pipeline.comparison.tables import Answered, distribution_rows
from pipeline.config import questions
from pipeline.config.experiment import Config, Faults
from pipeline.config.files import read_all
from pipeline.dice.stream import STREAM_VERSION
from pipeline.errors import InputError, warn
from pipeline.games import registry
from pipeline.games.definition import SolveOptions
from pipeline.runner import Engine, schedule
from pipeline.runner.checkpoints import Checkpoints
from pipeline.runner.chunks import Series
from pipeline.runner.pool import Cores, Pool
from pipeline.runner.schedule import Job
from pipeline.store import frames, ownership, parquet, reader
from pipeline.store.columns import KEY, Layout
from pipeline.store.frames import TESTED, Results
from pipeline.store.writer import Parts, Writer, layouts, widen
from pipeline.support import files, fingerprint
from pipeline.support.limits import MAX_SIMPLIFIED, USUAL_CONDITIONS
from pipeline.support.wording import counted
from pipeline.workflow import asking, empty_views, pairing, result_tables, single_trials, unsampled
from pipeline.workflow.solver import SeriesKey, Solved, Solver, solve

MAX_CHOICES, MAX_CHOICES_A_CONFIG = 200_000, 2_000_000  # stored rows

Jobs = dict[SeriesKey, Job]
Plan = list[tuple[Config, list[Solved]]]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Options:
    """How to play, and what to count for a view. None of it changes a count."""

    workers: int | None = None
    engine: Engine = Engine.VECTOR
    fresh: bool = False
    scheduler: str | None = None
    baseline: Sequence[str] = ()  # picks the variant that paired ones are set against
    pair: Sequence[str] = ()  # for the table `joint`


USUAL = Options()


def run(
    places: Sequence[Path], out: Path, options: Options, wanted: Collection[str] = ()
) -> list[Results]:
    """Run the configs in these files and folders, and store their results in `out`.

    What is returned has the tested tables, and any further ones that are `wanted`.
    """
    plan = _plan(places, out, options)
    empty_views.refuse((solved for _, solved in plan), wanted)
    with contextlib.closing(_pool(options)) as pool, files.locked(out, "run") as workspace:
        for config, _ in plan:  # again, since another run may have ended during the solving
            _refuse_to_replace(config, out)
        _layouts(plan, out)  # refuses a clash of columns before anything is played
        single_trials.warn_if_too_large([solved for _, solved in plan], out)
        checkpoints = Checkpoints(out / files.CACHE)
        jobs = _jobs(plan, options, checkpoints)
        _say_what_is_left(jobs)
        schedule.play(list(jobs.values()), pool, checkpoints)
        plan = [(config, _all_as_played(solved, jobs)) for config, solved in plan]
        writer = Writer(out, workspace, _layouts(plan, out), options.fresh)
        widen(out, writer.layouts, workspace)
        stored = [_store(config, solved, jobs, writer, wanted) for config, solved in plan]
    mention_orphans(out, reader.stored_files(out).keys() - {r.name for r in stored})
    return stored


def simulate(config: Config, wanted: Collection[str] = (), options: Options = USUAL) -> Results:
    """Run a config, and store nothing."""
    config = questions.with_pair(config, options.pair)
    solved = solve(config, SolveOptions(to_be_played=True), options.workers)
    solved = pairing.with_baselines(solved, options.baseline)
    empty_views.refuse([solved], wanted)
    checkpoints = Checkpoints()
    result_tables.with_zeros(solved)  # refuses a game with nothing to count before it is played
    jobs = _jobs([(config, solved)], options, checkpoints)
    with contextlib.closing(_pool(options)) as pool:
        schedule.play(list(jobs.values()), pool, checkpoints)
    return result_tables.compared(config, _all_as_played(solved, jobs), wanted)


def dry_run(places: Sequence[Path], out: Path, options: Options) -> tuple[pd.DataFrame, int, float]:
    """The experiments with the trials that each has `done`; the trials to play; and the seconds."""
    plan = _plan(places, out, options)
    _layouts(plan, out)  # refuses a clash of columns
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
    return listing, sum(job.to_play for job in jobs.values()), seconds


def _plan(places: Sequence[Path], out: Path, options: Options) -> Plan:
    faults = Faults()
    configs = [questions.with_pair(config, options.pair) for config in read_all(places, faults)]
    # The engine `die` needs the solved players themselves, which the cache does not hold.
    solver = Solver(faults, options.workers, is_cached=options.engine is not Engine.DIE)
    for config in configs:
        with faults.noting():
            _refuse_to_replace(config, out)
    faults.check()  # at once, since solving can take a while
    pairs = [(config, _solve_options(config, options.fresh)) for config in configs]
    solver.solve_ahead((e, asked) for config, asked in pairs for e in config.experiments)
    plan = [(config, solver.solve(config, asked)) for config, asked in pairs]
    faults.check()
    return [(config, pairing.with_baselines(solved, options.baseline)) for config, solved in plan]


def _refuse_to_replace(config: Config, out: Path) -> None:
    """Refuse a config whose tables would take the place of files that it has not made."""
    name = str(config.name)
    for path in filter(ownership.is_foreign, ownership.files_of(out, name)):
        raise InputError(
            f"{config.path} would replace {path}, which another program has written; "
            "move or delete that file, or choose another folder with --out"
        )
    if other := ownership.other_config(out, name, config.path, config.resolved):
        raise InputError(
            f"{config.path} would replace the results of {other}, which has the same name; "
            "rename one of them, choose another folder with --out, or first remove those results: "
            + contents.command(out, "remove", name)
        )


def _solve_options(config: Config, is_fresh: bool) -> SolveOptions:
    """How much to work out for each game of a config whose results will be stored."""
    games = len({experiment.label for experiment in config.experiments})
    rows = min(MAX_CHOICES, MAX_CHOICES_A_CONFIG // games)
    conditions = USUAL_CONDITIONS if games <= MAX_SIMPLIFIED else None
    return SolveOptions(
        policies=True, policy_rows=rows, conditions=conditions, to_be_played=True, is_fresh=is_fresh
    )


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
    series = {key: _series(group, options.engine) for key, group in sharing.items()}
    if options.fresh:
        checkpoints.discard(series.values())
    return {
        key: Job(series[key], (entry.trials for entry in group), checkpoints.known(series[key]))
        for key, group in sharing.items()
    }


def _series(sharing: Sequence[Solved], engine: Engine) -> Series:
    """The trials that some experiments share, with the question of each."""
    asked = dict.fromkeys(solved.counting for solved in sharing if solved.is_asked)
    return replace(sharing[0].series(engine), questions=list(asked))


def _say_what_is_left(jobs: Jobs) -> None:
    left = sum(job.to_play for job in jobs.values())
    done = sum(job.stretches[-1].stop for job in jobs.values()) - left
    if not left:
        log.info("Nothing to play: every trial is in the checkpoints. --fresh plays them again.")
    else:
        log.info("Playing %s%s.", counted(left, "trial"), f"; {done:,} are done" if done else "")


def _layouts(plan: Plan, out: Path) -> dict[str, Layout]:
    """The columns that the folder's tables will have, or the refusal of a clash."""
    whole = (result_tables.with_zeros(solved) for _, solved in plan)
    games = [game for solved in whole for game in result_tables.described(solved).values()]
    replaced = {str(config.name) for config, _ in plan}
    return layouts(out, games, registry.described(), replaced)


def _all_as_played(experiments: Sequence[Solved], jobs: Jobs) -> list[Solved]:
    played = [_as_played(solved, jobs) for solved in experiments]
    asking.check_names(played)
    # Under a condition, a longer run may keep just the same trials. It stands for both.
    by_length = sorted(asking.met(played), key=lambda solved: solved.trials)
    kept = {(s.series_key, s.experiment.label, s.tally.trials): s for s in by_length}
    return result_tables.with_zeros(list(filter(set(kept.values()).__contains__, played)))


def _as_played(solved: Solved, jobs: Jobs) -> Solved:
    """An experiment with its tally; and if it was not explored, the statistics that came up."""
    setup, tally = solved.setup, jobs[solved.series_key].tallies[solved.trials]
    if setup.solve is None:
        measures = dict(solved.experiment.question.measures)
        setup = replace(setup, statistics=[*sorted(tally.statistics), *measures])
    unasked = solved.unasked and replace(solved.unasked, tally=tally)
    return replace(solved, setup=setup, tally=unsampled.noted(solved, tally), unasked=unasked)


def _store(
    config: Config, solved: Sequence[Solved], jobs: Jobs, writer: Writer, wanted: Collection[str]
) -> Results:
    """Write all tables of a config, and return the tested and the `wanted` ones."""
    name, answered = str(config.name), result_tables.answered(config, solved)
    results = result_tables.compared(config, solved, wanted)
    tables: dict[str, Parts] = {table: [results.tables[table]] for table in TESTED}
    tables["distributions"] = distribution_rows(answered)
    for table, rows in result_tables.policy_tables(solved).items():
        tables[table] = [frames.with_fields_packed(rows.assign(config=name), table)]
    if single_trials.to_record(solved):
        tables["trials"] = single_trials.trial_rows(name, solved, jobs)
    about = {
        "name": name,
        "source": config.source,
        "source_is_path": Path(config.source).exists(),  # and not just the end of one
        "place": ownership.place_of(config.path, writer.folder),
        "text_hash": config.text_hash,
        "title": config.title,
        "alpha": config.alpha,
        "experiments": config.resolved,
        "sources": {
            game.name: reader.stored_hashes(game.sources, game.description.file, writer.folder)
            for game in dict.fromkeys(experiment.game for experiment in config.experiments)
            if game.sources
        },
    }
    dropped = _no_longer_listed(writer.folder, name, solved)
    writer.write(about, results.games.values(), _run_id(config, solved, answered), tables)
    for fault in cards.faults(results):
        warn(f"{config.source}: {fault}")
    if dropped:
        message = f"{config.source} no longer lists {counted(dropped, 'stored experiment')}"
        warn(f"{message}, whose rows are now gone")
    stored = (table for table in results.tables if table in writer.layouts)
    as_stored = {t: frames.fit(results.tables[t], writer.layouts[t]) for t in stored}
    return replace(results, tables=results.tables | as_stored)


def _run_id(config: Config, solved: Sequence[Solved], answered: Sequence[Answered]) -> str:
    """A hash of what was asked for and what was counted, which is the same on a rerun."""
    counts = [answer.counts for answer in answered]
    asked = [(a.key, s.experiment.record_trials) for a, s in zip(answered, solved, strict=True)]
    measures = [s.experiment.question.measures for s in solved]
    versions = parquet.FORMAT_VERSION, STREAM_VERSION
    return fingerprint.of(versions, config.title, config.alpha, *asked, *measures, *counts)[:16]


def _no_longer_listed(folder: Path, name: str, solved: Sequence[Solved]) -> int:
    """How many stored experiments get no new row. One whose trials change is not among them."""
    stored = reader.stored_experiments(folder, name)
    before = Counter(zip(stored["experiment"], stored["seed"], strict=True))
    return (before - Counter((s.experiment.label, s.experiment.seed) for s in solved)).total()


def mention_orphans(folder: Path, names: Iterable[str]) -> None:
    """Say which of these stored configs are gone."""
    for name in sorted(names):
        if reader.is_gone(folder, name):
            remedy = contents.command(folder, "remove", name)
            log.info("The config of the results %s is gone. To remove them: %s", name, remedy)
