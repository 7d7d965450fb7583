"""A trained detector to ONNX."""

import logging
import warnings

import numpy as np
import torch
from numpy.typing import NDArray

from edge.diagnosis.lamb.network import INPUT, OUTPUT, Network
from training.detector.network import Detector

OPSET, IR_VERSION = 18, 8
TOLERANCE = 1e-4


def to_onnx(detector: Detector, examples: NDArray[np.float32]) -> bytes:
    """The network's file, once ONNX Runtime agrees with PyTorch on the examples."""
    model, expected = _exported(detector, examples), detector.outputs(examples)
    found = Network(model, "the exported network")(examples)
    if not (error := np.max(np.abs(found - expected) / np.maximum(np.abs(expected), 1))) <= TOLERANCE:
        raise RuntimeError(f"the exported network is {error:.1e} from PyTorch's; nothing was written")
    return model


def _exported(detector: Detector, examples: NDArray[np.float32]) -> bytes:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):  # PyTorch warns of its own deprecations
        program = torch.onnx.export(
            detector.eval(),
            (torch.from_numpy(examples[:2]),),
            input_names=[INPUT],
            output_names=[OUTPUT],
            dynamic_shapes=({0: torch.export.Dim("n")},),
            opset_version=OPSET,
            verbose=False,
        )
    model = program.model_proto
    model.ir_version = IR_VERSION
    # The exporter's notes hold stack traces, with the paths of the machine that trained the model.
    graph = model.graph
    for part in (model, graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer):
        del part.metadata_props[:]
    return model.SerializeToString()
