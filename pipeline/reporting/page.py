"""The report: one HTML page and its figures, from the Parquet files alone."""

import base64
import functools
import hashlib
import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from loky import cpu_count

from pipeline.analysis import (
    cells,
    charts,
    contents,
    duels,
    percentiles,
    policies,
    sentences,
    sweeps,
)
from pipeline.analysis.claims import claims as claims_of
from pipeline.analysis.study import Study, studies
from pipeline.errors import InputError
from pipeline.reporting import agreement, curves, details, grids
from pipeline.reporting.style import Drawing
from pipeline.store import columns, reader
from pipeline.store.results import Results
from pipeline.support import files, processes
from pipeline.support.wording import counted, printable

FIGURES = "figures"
MIN_Z_SCORES = 20
MAX_TOURNAMENTS = 4
MANY_FIGURES, MAX_PROCESSES = 20, 8  # for fewer figures, processes cost more than they save
ALL_GONE = "All of these results are of configs that are gone."
PIXELS_AN_INCH = 86  # at which the smallest text of a figure is still 10 pixels high

Job = tuple[Drawing, Path, str]  # the arguments of `Drawing.save`


@dataclass(frozen=True)
class Written:
    """A report, and what it opens with."""

    path: Path
    banner: contents.Banner
    headlines: list[str]  # the first finding of each study


def write(folder: Path, only: Collection[str] = ()) -> Written:
    """Write the report of the results in a folder, or of `only` some configs."""
    configs = reader.read(folder, [*columns.COMPARED, "policy", columns.RULE], only, slim=True)
    configs = [config for config in configs if "rates" in config.tables]
    if not configs:
        raise InputError(f"there are no rates in {folder}; make some with `pipeline run`")
    gone = {config.name for config in configs if reader.is_gone(folder, config.name)}
    configs.sort(key=lambda config: (config.name in gone, -cells.size(config.experiments)[1]))
    in_front = [config for config in configs if config.name not in gone] or configs
    aside = configs[len(in_front) :]
    report, banner = folder / "report", contents.banner(in_front)
    note = ALL_GONE if len(gone) == len(configs) else contents.left_out(aside)
    banner = replace(banner, detail=f"{banner.detail} {note}".strip())
    with files.locked(folder, "report") as workspace, files.writing(report):
        jobs: list[Job] = []
        draw = functools.partial(_figure, jobs, workspace)
        sections = [_section(config, config.name in gone, folder, draw) for config in configs]
        z = charts.z_scores(contents.every_test(in_front, "rates"))
        figures = [draw(agreement.z_scores(z), "", "")] if len(z) >= MIN_Z_SCORES else []
        _save(jobs)
        _write_downloads(workspace)
        drafts = {path: report / FIGURES / path.name for path in sorted(workspace.iterdir())}
        current = sections[: len(in_front)]
        text = _template().render(
            banner=banner,
            flagged=contents.needing_attention(in_front),
            figures=figures,
            sections=sections,
            current=current,
        )
        page = workspace / "index.html"
        page.write_text(text, encoding="utf-8")
        files.publish(drafts | {page: report / page.name})
        for old in set((report / FIGURES).iterdir()) - set(drafts.values()):
            if old.suffix in (".png", ".svg"):
                old.unlink()
    headlines = [f"{g['common']}: {g['findings'][0]}" for s in current for g in s["games"]]
    return Written(report / page.name, banner, headlines)


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("pipeline.reporting"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["counted"] = counted
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template("index.html")


def _section(
    config: Results, gone: bool, folder: Path, draw: Callable[..., object]
) -> dict[str, Any]:
    title, slug, every = config.title or config.name, _slug(config.name), studies(config)
    games = []
    for study in every:
        distributions = percentiles.distributions(study)
        figures = {d: draw(d, slug, title) for d in drawings(study, distributions, len(every) > 1)}
        shown = [figure for drawing, figure in figures.items() if drawing.is_on_page]
        games.append(_game(study, distributions) | {"figures": shown})
    return {
        "id": slug,
        "name": config.name,
        "title": title,
        "source": config.source,
        "gone": gone,
        "banner": contents.banner([config]) if gone else None,
        "flagged": contents.needing_attention([config]) if gone else [],
        "tests": cells.outcome_of_tests(config.experiments, config.verdicts),
        "run": contents.command(folder, "run", config.source or config.name),
        "remove": contents.command(folder, "remove", config.name),
        "games": games,
    }


def _game(study: Study, distributions: pd.DataFrame) -> dict[str, Any]:
    claims, at_least = claims_of(study), percentiles.at_least(study, distributions)
    looked_up = {label for by_label in at_least.values() for label in by_label}
    return {
        "id": _slug(study.game.name),
        "game": study.game,
        "summary": contents.summary(study),
        "notices": contents.notices(study.game),
        "common": cells.in_common(study),
        "table": contents.main_table(study, distributions),
        "ranking": contents.ranking(study),
        "at_least": at_least,
        "variants": {
            n: study.describe(n, study.swept) for n in study.variants.index if n in looked_up
        },
        "size": len(study.variants),
        "chief": sentences.chief_number(study, claims),
        "left_out": cells.left_out(study, study.unsolved),
        "findings": [sentences.sentence(study, claim) for claim in claims],
        "parameters": contents.parameters_played(study),
        "strategies": contents.strategies_played(study),
        "has_exact": len(study.unsolved) < len(study.variants),
        "tests": contents.tests(study),
        "advice": contents.best_play(study),
        "simplify": contents.command_for_a_rule(study),
    }


def drawings(study: Study, distributions: pd.DataFrame, with_game: bool = False) -> list[Drawing]:
    """The figures of a study, the main one first. `with_game` puts the game in their names."""
    found, times = [], Counter[str]()
    for drawing in filter(None, in_order(study, distributions)):
        times[drawing.name] += 1
        name = drawing.name + (f"-{times[drawing.name]}" if times[drawing.name] > 1 else "")
        title = drawing.title
        if with_game:
            name, title = f"{study.game.name}-{name}", f"{study.game.name}: {title}"
        found.append(replace(drawing, name=name, title=title))
    return found


def in_order(study: Study, distributions: pd.DataFrame) -> Iterator[Drawing | None]:
    """The figures of a study, each made only when it is asked for."""
    yield from (of_sweeps := list(_of_sweeps(study)))
    if study.is_played and (convergence := charts.convergence(study)):
        yield from agreement.by_trials(convergence)
    # Without a sweep, the values themselves are the main figure, unless there is next to none.
    is_wanted = not of_sweeps and (
        len(study.variants) > 1 or len(study.game.outcomes) > 1 or not study.game.statistics
    )
    if is_wanted or len(study.unsolved):
        names = pd.Series({n: study.describe(n, study.swept) for n in study.variants.index})
        drawing = curves.dots(study, names, "intervals", "The chances and the means")
        yield replace(drawing, is_on_page=is_wanted)
    yield details.distributions(study, distributions)
    yield details.policy_maps(policies.distinct(study.tables.get("policy"), study.game))
    if chart := charts.agreement(study):
        yield agreement.against_exact(chart)


def _of_sweeps(study: Study) -> Iterator[Drawing]:
    tournaments = duels.tournaments(study)
    for tournament in charts.spread(tournaments, MAX_TOURNAMENTS):
        yield grids.tournament(study, tournament)
        yield grids.ranking(tournament, study.pooling)
    paired = [label for tournament in tournaments for label in tournament.pairings.index]
    for sweep in sweeps.sweeps(study, study.variants.index.difference(paired, sort=False)):
        if sweep.fits_curves:
            yield curves.of_sweep(study, sweep)
        changes = any(measure.changes(sweep.points.index) for measure in study.possible)
        if sweep.others and (changes or len(study.unsolved)):
            yield grids.heatmaps(study, sweep)


def _figure(
    jobs: list[Job], workspace: Path, drawing: Drawing, slug: str, subject: str
) -> dict[str, Any]:
    name = f"{slug}.{_slug(drawing.name)}" if slug else drawing.name
    jobs.append((drawing, workspace / name, subject))
    pixels = round(drawing.width * PIXELS_AN_INCH)
    return {"path": f"{FIGURES}/{name}", "drawing": drawing, "pixels": pixels}


def _save(jobs: list[Job]) -> None:
    """Write the figures' files, on all cores if they are many."""
    if len(jobs) >= MANY_FIGURES and cpu_count() > 1:
        pool = processes.executor(min(cpu_count(), MAX_PROCESSES))
        try:
            sent = [pool.submit(Drawing.save, *job) for job in jobs]
            # What failed there is drawn again here, so that a real fault is reported as usual.
            jobs = [job for job, future in zip(jobs, sent, strict=True) if future.exception()]
        finally:
            pool.shutdown(kill_workers=True)
    for job in jobs:
        Drawing.save(*job)


def _write_downloads(workspace: Path) -> None:
    """A browser will not download a local file for a local page, but will run a local script."""
    images = {
        path.name: base64.b64encode(path.read_bytes()).decode()
        for path in sorted(workspace.iterdir())
    }
    (workspace / "downloads.js").write_text(f"window.figures = {json.dumps(images)};\n", "ascii")


def _slug(name: str) -> str:
    """A name that is safe in a path and a URL, and differs for different names."""
    safe = re.sub(r"[^a-z0-9_-]+", "-", name.lower())[:60]
    digest = hashlib.sha256(ascii(name).encode()).hexdigest()[:6]
    return safe if safe == name else f"{safe}-{digest}"
