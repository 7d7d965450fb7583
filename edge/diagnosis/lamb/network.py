"""The exported network, run by ONNX Runtime on one thread that never spins and never reports home."""

import os
from types import ModuleType

import numpy as np
from numpy.typing import NDArray

from edge.errors import InputError

INPUT, OUTPUT = "inputs", "outputs"


def test_inputs(channels: int, points: int) -> NDArray[np.float32]:
    """Fixed inputs, whose outputs the card records so that a runtime can prove that it computes the same."""
    return np.sin(np.arange(4 * channels * points) ** 2 % 1009).astype(np.float32).reshape(4, channels, points)


def min_max(windows: NDArray[np.float32]) -> NDArray[np.float32]:
    """The paper's input: each window scaled to run from 0 to 1."""
    low = windows.min(axis=1, keepdims=True)
    return ((windows - low) / (windows.max(axis=1, keepdims=True) - low + np.float32(1e-20)))[:, None]


class Network:
    """Takes (n, channels, points) to the logit of a crack, (n, 1). Some add three quantiles of its length."""

    def __init__(self, model: bytes, source: str) -> None:
        runtime = _onnxruntime()
        options = runtime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.add_session_config_entry("session.inter_op.allow_spinning", "0")
        options.log_severity_level = 4
        try:
            self._session = runtime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise InputError(
                f"{source}: onnxruntime {runtime.__version__} cannot load it ({error}). "
                "If a newer crackwatch exported it, upgrade crackwatch and onnxruntime."
            ) from error
        self.input_shape: tuple[int, int] = tuple(self._session.get_inputs()[0].shape[1:])

    def __call__(self, inputs: NDArray[np.float32]) -> NDArray[np.float32]:
        return self._session.run([OUTPUT], {INPUT: inputs})[0]


def _onnxruntime() -> ModuleType:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read at import; the call below is for the older Windows back end
    try:
        import onnxruntime
    except ImportError as error:
        raise InputError(
            f"onnxruntime cannot be imported ({error}). "
            "On Windows, install the latest Microsoft Visual C++ Redistributable; otherwise reinstall onnxruntime."
        ) from error
    onnxruntime.disable_telemetry_events()
    return onnxruntime
