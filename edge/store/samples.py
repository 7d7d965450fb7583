"""Samples as bytes, without loss: two bytes each where they are an ADC's counts, and four where they are not."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray


def pack(volts: NDArray[np.float32], full_scale_v: float | None) -> tuple[float | None, bytes]:
    """The volts of one count and the counts, or None and the volts themselves."""
    volts = np.asarray(volts, "<f4")
    with np.errstate(all="ignore"):
        for step in _likely_steps(volts, full_scale_v):
            counts = np.rint(volts / step).astype("<i2").tobytes()
            if np.array_equal(unpack(float(step), counts), volts):
                return float(step), counts
    return None, volts.tobytes()


def unpack(step: float | None, packed: bytes) -> NDArray[np.float32]:
    if step is None:
        return np.frombuffer(packed, "<f4")
    return np.multiply(np.frombuffer(packed, "<i2"), np.float32(step), dtype=np.float32)


def _likely_steps(volts: NDArray[np.float32], full_scale_v: float | None) -> Iterator[np.float32]:
    if full_scale_v:
        yield np.float32(full_scale_v / 32768)
        yield np.float32(full_scale_v / 32767)
    # A record that passes through zero has a sample of one count.
    smallest = np.abs(volts[volts != 0]).min(initial=np.inf)
    if np.abs(volts).max(initial=0) <= 32768 * smallest < np.inf:
        yield smallest
