"""The report: one HTML page and its figures, from the Parquet files alone."""

import hashlib
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from pipeline import files
from pipeline.comparison.verdicts import INCONSISTENT
from pipeline.errors import InputError
from pipeline.report import agreement, cells, details, policies, shapes
from pipeline.report.cells import Cells
from pipeline.report.style import Drawing
from pipeline.store import columns, reading
from pipeline.store.results import Results
from pipeline.wording import counted, printable

FIGURES = "figures"
HEADLINE_COLUMNS = "simulated, exact, outcome, trials, verdict"
FLAGGED_COLUMNS = "verdict, outcome, statistic, simulated, exact, exact mean, trials, seed, config"
MAX_HEADLINES = 9
MAX_FLAGGED, MAX_ROWS, MAX_UNFOLDED = 20, 1000, 12


@dataclass(frozen=True)
class Listing:
    """Rows to show, out of so many in all."""

    caption: str
    columns: Sequence[Cells]
    total: int

    @property
    def shown(self) -> int:
        return len(self.columns[0].texts)

    @property
    def folded(self) -> bool:
        return self.shown > MAX_UNFOLDED


def write(folder: Path) -> Path:
    """Write the report of the results in a folder, and return the page's path."""
    configs = reading.read(folder, [*columns.COMPARED, "policy"])
    configs = [c for c in configs if "rates" in c.tables]
    if not configs:
        raise InputError(f"there are no rates in {folder}; make some with `pipeline run`")
    configs.sort(key=lambda config: -cells.size(config.tables["rates"])[1])
    report = folder / "report"
    with files.locked(folder, "report") as workspace, files.writing(report):
        context = _overview(configs, workspace)
        context["sections"] = [_section(config, folder, workspace) for config in configs]
        drafts = {path: report / FIGURES / path.name for path in sorted(workspace.iterdir())}
        page = workspace / "index.html"
        page.write_text(_template().render(context), encoding="utf-8")
        files.publish(drafts | {page: report / page.name})
        for old in set((report / FIGURES).iterdir()) - set(drafts.values()):
            if old.suffix in (".png", ".svg"):
                old.unlink()
    return report / page.name


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("pipeline.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["counted"] = counted
    return environment.get_template("index.html")


def _overview(configs: Sequence[Results], workspace: Path) -> dict[str, Any]:
    tables = {
        name: pd.concat([config.tables[name] for config in configs], ignore_index=True)
        for name in ("rates", "statistics")
    }
    rates, verdicts = tables["rates"], pd.concat([config.verdicts for config in configs])
    experiments, trials = cells.size(rates)
    by_length = rates.sort_values("trials", ascending=False, kind="stable")
    each = max(MAX_HEADLINES // rates["game"].nunique(), 1)
    headlines = by_length.drop_duplicates("experiment").groupby("game").head(each)
    flagged = {name: cells.needing_attention(rows) for name, rows in tables.items()}
    z_scores = agreement.z_scores(rates)
    return {
        "experiments": experiments,
        "trials": trials,
        "agreement": cells.agreement(verdicts),
        "failed": int((verdicts == INCONSISTENT).sum()),
        "headlines": _digest("Headline rates", headlines, HEADLINE_COLUMNS),
        "flagged": [
            _digest(f"{name.capitalize()} that need attention", rows, FLAGGED_COLUMNS)
            for name, rows in flagged.items()
            if len(rows)
        ],
        "figures": [_figure(z_scores, "", "", workspace)] if z_scores else [],
    }


def _section(config: Results, folder: Path, workspace: Path) -> dict[str, Any]:
    rates, title, slug = config.tables["rates"], config.title or config.name, _slug(config.name)
    drawings, sentences = shapes.drawings(config), []
    game = next((game for game in config.games.values() if game.policy_words), None)
    if "policy" in config.tables and game and (words := game.policy_words):
        distinct = policies.distinct(config.tables["policy"], words, game.seats)
        sentences = [(n, s) for n, rows in distinct if (s := policies.in_a_sentence(rows, words))]
        if maps := details.policy_maps(distinct, words):
            before_agreement = [drawing.name.endswith("agreement") for drawing in drawings].index(
                True
            )
            drawings.insert(before_agreement, maps)
    experiments, trials = cells.size(rates)
    out = [] if folder == Path("results") else ["--out", str(folder)]
    keys = cells.varying(config.experiments)
    return {
        "id": slug,
        "title": title,
        "common": cells.in_common(config.experiments),
        "experiments": experiments,
        "trials": trials,
        "agreement": cells.agreement(config.verdicts),
        "command": shlex.join(["pipeline", "run", config.source or config.name, *out]),
        "policies": sentences[:MAX_ROWS],
        "figures": [_figure(drawing, slug, title, workspace) for drawing in drawings],
        "tables": [_table(n.capitalize(), config.tables[n], keys) for n in ("rates", "statistics")],
    }


def _table(caption: str, rows: pd.DataFrame, keys: list[str]) -> Listing:
    if len(rows) > MAX_ROWS:  # whatever else is left out, an inconsistent row is not
        rows = rows.sort_values("verdict", key=lambda v: v != INCONSISTENT, kind="stable")
    return Listing(caption, cells.columns(rows.head(MAX_ROWS), keys), len(rows))


def _digest(caption: str, rows: pd.DataFrame, headings: str) -> Listing:
    """Rows of any configs, with what matters most first, since a phone shows only three columns."""
    every = cells.columns(rows.head(MAX_FLAGGED), columns.KEY)
    order = ["experiment", *headings.split(", ")]
    return Listing(caption, [c for name in order for c in every if c.heading == name], len(rows))


def _figure(drawing: Drawing, slug: str, subject: str, workspace: Path) -> dict[str, Any]:
    name = f"{slug}.{_slug(drawing.name)}" if slug else drawing.name
    drawing.save(workspace / name, subject)
    return {"path": f"{FIGURES}/{name}", "drawing": drawing}


def _slug(name: str) -> str:
    """A name that is safe in a path and a URL, and differs for different names."""
    safe = re.sub(r"[^a-z0-9_-]+", "-", name.lower())[:60]
    digest = hashlib.sha256(ascii(name).encode()).hexdigest()[:6]
    return safe if safe == name else f"{safe}-{digest}"
