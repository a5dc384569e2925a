"""Blend a flight into a train journey with and without the filter, and rank the two blends."""

from pathlib import Path

import placeopt

solver = placeopt.Solver()
train, flight = (placeopt.read_script(Path(__file__).with_name(name)) for name in ("train.txt", "flight.txt"))

for filtering in (True, False):
    blend = solver.blend(train, flight, {"plane": "train"}, filtering=filtering)
    if blend.script is not None:
        print(
            f"filtering={filtering}: {len(blend.script)} events, coherence {solver.score(blend.script).coherence:.2f}"
        )
