"""Whole commands: start-up, large grids, memory, and recording trials."""

import sys
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import csv

from benchmarks.measuring import PIPELINE, process, seconds, table

LIBRARIES = "import numba, pandas, pyarrow.parquet, scipy.optimize, ruamel.yaml, typer, filelock"
GRID = "trials: 1e4, sides: '2..251:10', dice: 1..20, rolls: 1..20"
RECORDED = 10**8


def _run(folder: Path, keys: str) -> tuple[float, float]:
    (folder / "bench.yaml").write_text(f"{{game: yahtzee, {keys}}}")
    return process(*PIPELINE, "run", "bench.yaml", "--fresh", cwd=folder)


def whole_runs() -> None:
    """Print the cost of `pipeline run` on configs of very different sizes."""
    with tempfile.TemporaryDirectory() as name:
        table(["`pipeline run`", "seconds", "MB", "ratio"], _rows(Path(name)))


def _rows(folder: Path):
    def row(what: str, cost: tuple[float, float], ratio: str = "") -> list[str]:
        return [what, f"{cost[0]:.1f}", f"{cost[1]:,.0f}", ratio]

    pairs = [
        (_run(folder, "trials: 1e6"), process(sys.executable, "-c", LIBRARIES)) for _ in range(6)
    ]
    small, imports = map(min, zip(*pairs, strict=True))
    yield row("1e6 trials", small, f"{small[0] / imports[0]:.2f} × importing its libraries")
    yield row("2e9 trials", _run(folder, "trials: 2e9"))
    grid = _run(folder, GRID)
    yield row("10,000 experiments of 1e4 trials", grid)
    larger = _run(folder, GRID.replace(":10", ""))
    yield row(
        "100,000 experiments of 1e4 trials", larger, f"{larger[0] / grid[0]:.1f} × the 10,000"
    )
    recorded = _run(folder, f"trials: {RECORDED}, record_trials: all")
    alone = _pyarrow_alone(folder / "results/trials/bench.parquet", folder / "alone.parquet")
    yield row("1e8 trials, all recorded", recorded, f"{alone / recorded[0]:.0%} of pyarrow's speed")


def checking() -> None:
    """Print the cost of checking a file with a row for each of ten million trials."""
    with tempfile.TemporaryDirectory() as name:
        folder, rows = Path(name), []
        _run(folder, "trials: 1e7, record_trials: all")
        parquet, sheet = folder / "results/trials/bench.parquet", folder / "trials.csv"
        csv.write_csv(pq.read_table(parquet, columns=["largest_group", "rolls_used"]), sheet)
        for kind, file in (("Parquet", parquet), ("CSV", sheet)):
            taken, peak = process(*PIPELINE, "check", "yahtzee", "--file", str(file))
            rows.append([kind, f"{taken:.1f}", f"{peak:,.0f}"])
    table(["`pipeline check --file`, 1e7 trials", "seconds", "MB"], rows)


def _pyarrow_alone(source: Path, target: Path) -> float:
    """The seconds that pyarrow needs only to write these rows, in the quickest form we know."""
    texts = [field.name for field in pq.read_schema(source) if field.type == pa.string()]
    file, taken = pq.ParquetFile(source, read_dictionary=texts), 0.0
    with pq.ParquetWriter(
        target,
        file.schema_arrow,
        compression="zstd",
        use_dictionary=[name for name in file.schema_arrow.names if name != "trial"],
        column_encoding={"trial": "DELTA_BINARY_PACKED"},
    ) as writer:
        for group in range(file.num_row_groups):
            taken += seconds(writer.write_table, file.read_row_group(group))
    return taken
