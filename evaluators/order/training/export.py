"""Networks to ONNX files with integer weights, and back."""

import io
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from placeopt.evaluators.order.tokens import FEATURES
from placeopt.evaluators.order.training.network import Network, Shape

# Seven bits: on processors without VNNI, eight-bit products overflow their sixteen-bit sums.
_LARGEST_WEIGHT = 63
_LEAST_QUANTISED = 100


def export(network: Network, folder: Path) -> None:
    """Write encoder.onnx and head.onnx."""
    network, shape = network.cpu().eval(), network.shape
    ids = torch.zeros(2, 3, dtype=torch.int64)
    inputs = {"ids": ids, "positions": ids, "features": torch.zeros(2, 3, FEATURES), "pool": torch.zeros(2, 1, 3)}
    context = {
        f"context{i}": torch.zeros(1, shape.heads, 5, shape.width // shape.heads) for i in range(2 * shape.layers)
    }
    axes = {name: {0: "batch", 1: "tokens"} for name in inputs} | {name: {2: "known"} for name in context}
    axes["pool"] = {0: "batch", 1: "nodes", 2: "tokens"}
    _write(network.encoder, inputs | context, axes, folder / "encoder.onnx")
    sides = {"left": torch.zeros(2, 3, shape.width), "right": torch.zeros(2, 4, shape.width)}
    _write(network.head, sides, {name: {0: "batch", 1: name + "s"} for name in sides}, folder / "head.onnx")


def restore(folder: Path, shape: Shape) -> Network:
    """The network that `export` wrote, ready to train further."""
    network = Network(shape)
    for name, module in (("encoder", network.encoder), ("head", network.head)):
        stored = onnx.load(folder / f"{name}.onnx", load_external_data=False).graph.initializer
        arrays = {tensor.name: numpy_helper.to_array(tensor) for tensor in stored}
        module.load_state_dict(
            {key: torch.tensor(arrays[key] * arrays.get(f"{key}.scale", 1)) for key in module.state_dict()}
        )
    return network.eval()


def _write(
    module: torch.nn.Module, inputs: Mapping[str, torch.Tensor], axes: Mapping[str, Mapping[int, str]], path: Path
) -> None:
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            module,
            tuple(tensor.clone() for tensor in inputs.values()),
            file,
            input_names=list(inputs),
            dynamic_axes=axes,
            opset_version=20,
            dynamo=False,
            # Both keep every weight under its own name, which `restore` needs.
            do_constant_folding=False,
            keep_initializers_as_inputs=True,
        )
    model = onnx.load_from_string(file.getvalue())
    del model.graph.input[len(inputs) :]
    _quantise(model.graph)
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    path.write_bytes(model.SerializeToString())


def _quantise(graph: onnx.GraphProto) -> None:
    """Multiply by the large matrices in integers."""
    matrices = {t.name: t for t in graph.initializer if t.name.endswith(".matrix") and min(t.dims) >= _LEAST_QUANTISED}
    nodes: list[onnx.NodeProto] = []
    for node in graph.node:
        node.ClearField("name")
        nodes += _integer_product(*node.input, *node.output) if matrices.keys() & node.input[1:2] else [node]
    constants = {"last": np.array([-1]), "one": np.float32(1), "zero": np.uint8(128), "step": np.float32(1 / 127)}
    for name, tensor in matrices.items():
        matrix = numpy_helper.to_array(tensor)
        scale = constants[f"{name}.scale"] = np.abs(matrix).max(0).clip(1e-9) / _LARGEST_WEIGHT
        tensor.CopyFrom(numpy_helper.from_array(np.rint(matrix / scale).astype(np.int8), name))
    if matrices:
        graph.initializer.extend(numpy_helper.from_array(np.asarray(value), name) for name, value in constants.items())
    del graph.node[:]
    graph.node.extend(nodes)


def _integer_product(x: str, matrix: str, output: str) -> Sequence[onnx.NodeProto]:
    """Each row of x gets its own scale. One scale for the batch would let an event's neighbours change its answer."""
    size, largest, step, scaled, rounded, product = (f"{matrix}.{i}" for i in range(6))
    return [
        helper.make_node("Abs", [x], [size]),
        helper.make_node("ReduceMax", [size, "last"], [largest]),
        helper.make_node("Mul", [largest, "step"], [step]),
        helper.make_node("Div", [x, step], [scaled]),
        helper.make_node("QuantizeLinear", [scaled, "one", "zero"], [rounded]),
        helper.make_node(
            "MatMulIntegerToFloat",
            [rounded, matrix, "one", f"{matrix}.scale", "zero"],
            [product],
            domain="com.microsoft",
        ),
        helper.make_node("Mul", [product, step], [output]),
    ]
