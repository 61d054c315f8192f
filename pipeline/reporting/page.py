"""The report: one HTML page and its figures, from the Parquet files alone."""

import functools
import hashlib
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
    footnotes,
    given,
    played,
    policies,
    quantiles,
    sentences,
    sweeps,
)
from pipeline.analysis.advice import advice
from pipeline.analysis.cards import card, fault
from pipeline.analysis.claims import claims
from pipeline.analysis.study import Study, studies
from pipeline.errors import InputError
from pipeline.reporting import agreement, cards, curves, details, earlier, grids, joint
from pipeline.reporting.style import PALETTE, Drawing
from pipeline.store import columns, reader
from pipeline.store.frames import Results
from pipeline.support import files, processes
from pipeline.support.wording import as_read, counted, printable

REPORT = "report"
MIN_Z_SCORES = 20
MAX_TOURNAMENTS = 4
MANY_FIGURES, MAX_PROCESSES = 20, 8  # for fewer figures, processes cost more than they save
ALL_GONE = "All of these results are of configs that are gone."


@dataclass(frozen=True)
class Written:
    """A report, and what it opens with."""

    path: Path
    banner: contents.Banner
    headlines: list[str]  # the first finding of each study


def write(
    folder: Path,
    only: Collection[str] = (),
    completed: Callable[[Results], Results] = lambda r: r,
    single_file: bool = False,
) -> Written:
    """Write the report of the results in a folder, or of `only` some configs.

    `completed` adds to a config's results what only its games can tell. A `single_file` holds its
    figures, and leaves the usual page as it is.
    """
    configs = reader.read(folder, [*columns.COMPARED, "policy", columns.RULE], only, slim=True)
    configs = [completed(config) for config in configs if "rates" in config.tables]
    if not configs:
        raise InputError(f"there are no rates in {folder}; make some with `pipeline run`")
    gone = {config.name for config in configs if reader.is_gone(folder, config.name)}
    configs.sort(key=lambda config: (config.name in gone, -footnotes.size(config.experiments)[1]))
    present = [config for config in configs if config.name not in gone] or configs
    banner = contents.banner(present)
    note = ALL_GONE if len(gone) == len(configs) else contents.left_out(configs[len(present) :])
    banner = replace(banner, detail=f"{banner.detail} {note}".strip())
    with files.locked(folder, "report") as workspace, files.writing(folder / REPORT):
        sections = [_section(config, config.name in gone) for config in configs]
        z = charts.z_scores(contents.every_test(present, "rates"))
        figures = [agreement.z_scores(z)] if len(z) >= MIN_Z_SCORES else []
        titled = [(drawing, s["title"]) for s in sections for drawing in s["drawings"]]
        untitled = [*figures, *(part["picture"] for s in sections for part in s["games"])]
        titled += [(drawing, "") for drawing in untitled]
        _save([(drawing, workspace / drawing.name, title) for drawing, title in titled])
        current = sections[: len(present)]
        render = functools.partial(
            _template().render,
            banner=banner,
            flagged=contents.needing_attention(present),
            figures=figures,
            sections=sections,
            current=current,
        )
        path = (_publish_one if single_file else _publish)(render, workspace, folder)
    headlines = [part["headline"] for section in current for part in section["games"]]
    return Written(path, banner, headlines)


def _publish(render: Callable[..., str], workspace: Path, folder: Path) -> Path:
    """Move the page to its place, with the figures that are in the workspace."""
    report, page = folder / REPORT, workspace / earlier.PAGE
    earlier.write_downloads(workspace)
    drafts = {p: report / earlier.FIGURES / p.name for p in sorted(workspace.iterdir())}
    text = render(folder=folder, single_file=False, image=f"{earlier.FIGURES}/{{}}.svg".format)
    page.write_text(text, encoding="utf-8")
    drafts[page] = report / page.name
    files.publish(drafts, earlier.obsolete(report, drafts))
    return drafts[page]


def _publish_one(render: Callable[..., str], workspace: Path, folder: Path) -> Path:
    """Move a page to its place that holds its figures. It does not tell where its results are."""

    def image(name: str) -> str:
        return f"data:image/svg+xml;base64,{earlier.encoded(workspace / f'{name}.svg')}"

    page, place = workspace / earlier.SINGLE_FILE, folder / REPORT / earlier.SINGLE_FILE
    text = render(folder=Path("results"), single_file=True, image=image)
    page.write_text(text, encoding="utf-8")
    earlier.check_page(page, place)
    files.publish({page: place})
    return place


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("pipeline.reporting"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"counted": counted, "as_read": as_read}
    environment.globals |= {"cells": cells, "contents": contents, "given": given, "played": played}
    environment.globals["footnotes"] = footnotes
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template("index.html")


def _section(config: Results, gone: bool) -> dict[str, Any]:
    """What the template needs for one config."""
    slug, every = _slug(config.name), studies(config)
    games = [_game(study, slug, with_game=len(every) > 1) for study in every]
    return {
        "id": slug,
        "config": config,
        "title": config.title or config.name,
        "gone": gone,
        "games": games,
        "drawings": [drawing for game in games for drawing in game["drawings"]],
    }


def _game(study: Study, slug: str, with_game: bool) -> dict[str, Any]:
    """What the template needs for one study. Each figure is named as its files are."""
    distributions, claimed = quantiles.distributions(study), claims(study)
    findings = [sentences.sentence(study, claim) for claim in claimed]
    every = drawings(study, distributions, with_game)
    every = [replace(drawing, name=f"{slug}.{_slug(drawing.name)}") for drawing in every]
    at_least, rules = quantiles.at_least(study, distributions), study.tables.get(columns.RULE)
    looked_up = {label for by_label in at_least.values() for label in by_label}
    answer = card(study, claimed, distributions)
    stem = _slug(f"{study.game.name}-card") if with_game else "card"
    return {
        "id": _slug(study.game.name),
        "study": study,
        "table": contents.main_table(study, distributions),
        "at_least": at_least,
        "looked_up": [label for label in study.variants.index if label in looked_up],
        "card": answer,
        "picture": cards.panel(answer, f"{slug}.{stem}"),
        "fault": fault(study),
        "findings": findings,
        "headline": f"{cells.in_common(study)}: {findings[0]}",
        "advice": [] if rules is None else list(advice(study, rules)),
        "drawings": every,
        "figures": [drawing for drawing in every if drawing.is_on_page],
    }


def drawings(study: Study, distributions: pd.DataFrame, with_game: bool = False) -> list[Drawing]:
    """The figures of a study, the main one first. `with_game` puts the game in their names."""
    found, times = [], Counter[str]()
    for drawing in filter(None, _drawings(study, distributions)):
        times[drawing.name] += 1
        name = drawing.name + (f"-{times[drawing.name]}" if times[drawing.name] > 1 else "")
        title = given.titled(study, drawing.title)
        if with_game:
            name, title = f"{study.game.name}-{name}", f"{study.game.name}: {title}"
        found.append(replace(drawing, name=name, title=title))
    return found


def plot(results: Results, path: Path) -> None:
    """Write one figure of one game: its distributions laid over each other, or its main figure."""
    study, *others = studies(results)
    if others:
        raise InputError("a plot shows one game; plot each in turn, or use `pipeline report`")
    most = len(PALETTE) if not study.game.outcomes else 0 if study.is_played else 1
    if "joint" in study.tables:
        drawing = joint.heat_map(study, study.tables["joint"])
    elif charts.listed_statistics(study) and len(study.variants) <= most:
        drawing = details.laid_over(study)
    else:
        pooled = quantiles.distributions(study) if study.is_played else pd.DataFrame()
        drawing = next(d for d in _drawings(study, pooled) if d and d.is_on_page)
    drawing = replace(drawing, title=given.titled(study, drawing.title))
    drawing.write(path, subject=cells.in_common(study))


def _drawings(study: Study, distributions: pd.DataFrame) -> Iterator[Drawing | None]:
    yield from (of_sweeps := list(_of_sweeps(study)))
    if study.is_played and (converging := charts.convergence(study)):
        yield from agreement.by_trials(converging)
    # Without a sweep, the values themselves are the main figure, unless a histogram says more.
    has_histogram = charts.listed_statistics(study) and len(study.game.outcomes) <= 1
    is_main = not of_sweeps and (len(study.variants) > 1 or not has_histogram)
    if is_main or len(study.unsolved):
        names = pd.Series({n: study.describe(n, study.swept) for n in study.variants.index})
        drawing = curves.dots(study, names, "intervals", "The chances and the means")
        yield replace(drawing, is_on_page=is_main)
    yield details.distributions(study, distributions)
    yield details.policy_maps(policies.distinct(study.tables.get("policy"), study.game))
    yield agreement.against_exact(study)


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
            yield grids.heatmaps(study, sweep.filled)


def _save(jobs: list[tuple[Drawing, Path, str]]) -> None:
    """Call `Drawing.save` with each job's arguments, on all cores if there are many jobs."""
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


def _slug(name: str) -> str:
    """A name that is safe in a path and a URL, and differs for different names."""
    safe = re.sub(r"[^a-z0-9_-]+", "-", name.lower())[:60]
    digest = hashlib.sha256(ascii(name).encode()).hexdigest()[:6]
    return safe if safe == name else f"{safe}-{digest}"
