"""A stored order model, run by onnxruntime."""

import os
import threading
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from placeopt.evaluators.order.tokens import Layout, Reader, Singles
from placeopt.evaluators.store import open_folder
from placeopt.optimizer import PlaceoptError

KIND, VERSION = "order", 1
SHIPPED = Path(__file__).parent / "data"

_EVENTS_PER_PASS = 64
_PAIRS_PER_PASS = 1 << 14
_importing = threading.Lock()


@cache
def _onnxruntime() -> ModuleType:
    """onnxruntime sends telemetry unless this variable is set when it is imported."""
    name = "ORT_DISABLE_TELEMETRY"
    with _importing:
        absent = name not in os.environ
        os.environ.setdefault(name, "1")
        try:
            import onnxruntime
        finally:
            if absent:
                del os.environ[name]
    return onnxruntime  # type: ignore[no-any-return]


def _session(path: Path) -> Any:
    runtime = _onnxruntime()
    options = runtime.SessionOptions()
    # One thread: the matrices are small, and hosts and batches have their own uses for the other cores.
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # A pattern is kept for every input shape, without limit.
    options.log_severity_level = 4
    return runtime.InferenceSession(path.read_bytes(), options, providers=["CPUExecutionProvider"])


class Model:
    """Reads a script with its new events, and scores pairs of the resulting vectors."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        manifest = open_folder(folder, KIND, VERSION)
        try:
            self.threshold, self.temperature = float(manifest["threshold"]), float(manifest["temperature"])
            self.reader = Reader(Tokenizer.from_buffer(Path(folder, "tokenizer.json").read_bytes()))
            self._encoder, self._head = (_session(Path(folder, name)) for name in ("encoder.onnx", "head.onnx"))
            self._nothing_read = {
                given.name: np.zeros((1, given.shape[1], 0, given.shape[3]), np.float32)
                for given in self._encoder.get_inputs()[4:]
            }
        except ImportError:
            raise
        except Exception as error:  # Neither library has a base class for its errors.
            raise PlaceoptError(f"the model in {folder} is corrupt: {type(error).__name__}: {error}") from None

    def read(self, script: Sequence[str], events: Sequence[str]) -> tuple[Singles, Singles, Singles]:
        """The vectors of the script's start, events and end; the new events' vectors; and the logits of their fits."""
        layout = self.reader.script(script)
        pool = layout.nodes == np.arange(len(script) + 2)[:, None]
        (nodes,), _, *memory = self._encode(layout, pool[None], self._nothing_read)
        context = dict(zip(self._nothing_read, memory, strict=True))
        vectors, fits = np.empty((len(events), nodes.shape[1]), np.float32), np.empty(len(events), np.float32)
        # Only events of one length share a pass: padding would change the rounding, and so the answer.
        by_length = defaultdict(list)
        for index, event in enumerate(events):
            by_length[len(self.reader.ids(event))].append(index)
        for length, indices in by_length.items():
            for start in range(0, len(indices), _EVENTS_PER_PASS):
                group = indices[start : start + _EVENTS_PER_PASS]
                layout = self.reader.events([events[index] for index in group])
                pooled, logits, *_ = self._encode(layout, np.ones((len(group), 1, length)), context)
                vectors[group], fits[group] = pooled[:, 0], logits[:, 0]
        return nodes, vectors, fits

    def _encode(self, layout: Layout, pool: np.ndarray, context: dict[str, Singles]) -> Any:
        shape = len(pool), pool.shape[2]
        inputs = {
            "ids": layout.ids.reshape(shape),
            "positions": layout.positions.reshape(shape),
            "features": layout.features.reshape(*shape, -1),
            "pool": (pool / pool.sum(2, keepdims=True)).astype(np.float32),
        }
        return self._encoder.run(None, inputs | context)

    def pairs(self, vectors: Singles) -> Singles:
        """(3, m, m): j straight after i, the logit of i before j, and the logit of j telling i again."""
        step = max(1, _PAIRS_PER_PASS // len(vectors))
        rows = (vectors[None, start : start + step] for start in range(0, len(vectors), step))
        scores = [self._head.run(None, {"left": left, "right": vectors[None]})[0][0] for left in rows]
        return np.moveaxis(np.concatenate(scores), 2, 0)
