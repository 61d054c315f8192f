"""`make bench`: every figure of docs/performance.md. Name some parts to run only those."""

import platform
import re
import sys
from pathlib import Path

from llvmlite import binding
from loky import cpu_count

from benchmarks import (
    commands,
    compiled,
    formulas,
    functions,
    kernels,
    large_games,
    own_games,
    savings,
    score_card,
    solvers,
    solving,
)

PARTS = {
    "peers": kernels.against_peers,
    "strategies": kernels.strategies,
    "rules": kernels.written_as_rules,
    "workers": kernels.workers,
    "icepool": solvers.against_icepool,
    "corners": solvers.corners,
    "bulk": solvers.in_bulk,
    "formulas": formulas.measure,
    "card": score_card.measure,
    "graphs": own_games.commands,
    "explorer": own_games.against_python,
    "plain": large_games.plain,
    "functions": functions.measure,
    "compiled": compiled.measure,
    "solving": solving.measure,
    "learnt": large_games.learnt,
    "losses": savings.learning,
    "snakes": large_games.against_c,
    "first": large_games.first_answers,
    "others": own_games.against_peers,
    "runs": commands.whole_runs,
    "reruns": savings.reruns,
    "sweeps": savings.sweeps,
    "check": commands.checking,
}


def machine() -> str:
    """The processor and the width of its vectors."""
    info, features = Path("/proc/cpuinfo"), binding.get_host_cpu_features()
    model = re.search(r"model name\s*: (.*)", info.read_text() if info.exists() else "")
    widths = {"avx512f": "AVX-512", "avx2": "AVX2 (256 bits)", "neon": "NEON (128 bits)"}
    width = next((name for key, name in widths.items() if features.get(key)), "128-bit vectors")
    name = f"{model[1] if model else platform.processor()} ({binding.get_host_cpu_name()})"
    return f"{name}, {width}, {cpu_count()} cores, Python {platform.python_version()}"


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"unknown part {unknown.pop()}; use any of: {' '.join(PARTS)}")
    print(machine())
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
