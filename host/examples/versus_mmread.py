"""Times the load_mtx example and SciPy's mmread on generated files: the best of some runs, from the page cache."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

SCIPY = """
import os, sys, time, scipy.io, scipy.io._fast_matrix_market as reader
reader.PARALLELISM = len(os.sched_getaffinity(0))
started = time.perf_counter()
matrix = scipy.io.mmread(sys.argv[1], spmatrix=False)
print(time.perf_counter() - started, matrix.nnz)
"""

# In a process of its own, since a child's peak memory starts from its parent's.
WRITE = """
import sys, numpy, scipy.io, scipy.sparse
path, order, entries = sys.argv[1], sys.argv[2], 28_000_000
n, random = entries // 16, numpy.random.default_rng(1)
rows, columns = random.integers(n, size=(2, entries), dtype=numpy.int32)
if order == "symmetric":
    rows, columns = numpy.maximum(rows, columns), numpy.minimum(rows, columns)
if order != "shuffled":
    major, minor = (rows, columns) if order == "rows" else (columns, rows)
    major[:], minor[:] = numpy.divmod(numpy.sort(major.astype(numpy.int64) * n + minor), n)
matrix = scipy.sparse.coo_matrix((random.standard_normal(entries), (rows, columns)), shape=(n, n))
scipy.io.mmwrite(path, matrix, symmetry="symmetric" if order == "symmetric" else "general")
"""


def measure(command: list[str | Path]) -> tuple[float, float, float, list[int]]:
    """Seconds of reading, CPU seconds and peak MB of the whole process, and what else it printed."""
    child = subprocess.Popen(command, stdout=subprocess.PIPE)
    _, status, usage = os.wait4(child.pid, 0)
    if status or child.stdout is None:
        sys.exit(f"{command[0]} failed")
    seconds, *counts = child.stdout.read().split()
    return float(seconds), usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024e-6, [int(n) for n in counts]


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("load_mtx", help="the example, built with --release")
parser.add_argument("folder", type=Path, help="three files of 1 GB are made here, unless they are there already")
parser.add_argument("--cores", type=int, nargs="*", default=[len(os.sched_getaffinity(0))])
parser.add_argument("--runs", type=int, default=2)
options = parser.parse_args()

files = [options.folder / f"{order}.mtx" for order in ["rows", "shuffled", "symmetric"]]
writers = [subprocess.Popen([sys.executable, "-c", WRITE, file, file.stem]) for file in files if not file.exists()]
statuses = [writer.wait() for writer in writers]
if any(statuses):
    sys.exit("cannot write the files")
all_cores = sorted(os.sched_getaffinity(0))
for count in options.cores:
    cores = all_cores[:count]
    os.sched_setaffinity(0, cores)
    for file in files:
        print(f"{file.stem}, {file.stat().st_size / 1e6:.0f} MB, {len(cores)} cores")
        commands: dict[str, list[str | Path]] = {
            "load_mtx": [options.load_mtx, file],
            "mmread": [sys.executable, "-c", SCIPY, file],
        }
        for name, command in commands.items():
            seconds, cpu, peak, counts = min(measure(command) for _ in range(options.runs))
            print(f"  {name:9} {seconds:5.2f} s, {cpu:5.2f} CPU s, peak {peak:4.0f} MB", *counts, flush=True)
