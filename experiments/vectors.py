"""Time the vector cache on a synthetic file in GloVe 840B's shape, which is deleted afterwards (8 GB meanwhile)."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import click
import numpy as np

from experiments.paper import table

# Run in a fresh process, so that imports count and the peak memory is that of one use alone.
ONE_USE = """
import random, resource, sys, time
start = time.perf_counter()
from placeopt.evaluators.glove import Glove
generator = random.Random(0)
events = [" ".join(f"w{generator.randrange(int(sys.argv[2]))}" for _ in range(3)) for _ in range(30)]
glove = Glove(sys.argv[1])
glove.fits(events[:20], events[20:])
glove.fitness(events[:20], events[20:])
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(time.perf_counter() - start, peak)
"""


def write_vectors(path: Path, count: int) -> None:
    """Words w0, w1, ... with 300 numbers of five digits each. Rows repeat, which saves no reader any work."""
    rows = [b" ".join(b"%.5g" % x for x in row) for row in np.random.default_rng(0).normal(0, 0.4, (997, 300))]
    with path.open("wb") as file:
        file.writelines(b"w%d %s\n" % (i, rows[i % len(rows)]) for i in range(count))


@click.command(help=__doc__)
@click.option("--words", default=2_196_017, show_default=True, type=click.IntRange(1))
def main(words: int) -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "vectors.txt")
        write_vectors(path, words)
        title = f"{words:,} words, {path.stat().st_size / 1e9:.1f} GB of text"
        for use in ("first", "second", "third"):
            command = [sys.executable, "-c", ONE_USE, str(path), str(words)]
            seconds, peak = subprocess.check_output(command, env=os.environ | {"PLACEOPT_CACHE": folder}).split()
            rows.append([use, float(seconds), round(int(peak) / 1e6)])
    click.echo(table(title, ["use", "seconds to import, open and score 30 events", "peak MB"], rows))


if __name__ == "__main__":
    main()
