"""A simulated build under given sensing and cracks, as the acquisitions of a test."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from edge.diagnosis.acquisition import Acquisition, BaselineRequest, PathRecord, SensingPath
from firmware_bridge.capture import Capture
from firmware_bridge.synthetic.builds import Build, CrackShape
from firmware_bridge.synthetic.drawing import Drawing
from firmware_bridge.synthetic.sensing import (
    Sensing,
    SensingHistory,
    sense_path,
)

THERMOMETER_C = 0.5

Array = NDArray[np.float64]


def play(
    drawing: Drawing,
    build: Build,
    rng: np.random.Generator,
    sensings: Mapping[int, Sensing],
    crack_mm: Mapping[str, Array],
    *,
    shape: CrackShape = "through",
    thermometer: bool = True,
    record: tuple[float, int] | None = None,
) -> list[Acquisition]:
    """An acquisition for each state of these paths, the first of which is their baseline.

    `record` is the sample rate and count. Preparation gives the same packet at any, and the build's own is quickest.
    """
    rate_hz, samples = record or (build.sample_rate_hz, build.healthy.shape[1])
    volts = [
        sense_path(build, path, rng, rate_hz, samples, crack_mm=crack_mm, sensing=sensing, shape=shape)
        for path, sensing in sensings.items()
    ]
    paths = [SensingPath(drawing.paths[path].name) for path in sensings]
    readings_c = next(iter(sensings.values())).temperature_c + rng.uniform(-THERMOMETER_C, THERMOMETER_C, len(volts[0]))
    return [
        Acquisition(
            [
                PathRecord(path, [Capture(records[number], rate_hz)], None if number else BaselineRequest())
                for path, records in zip(paths, volts, strict=True)
            ],
            temperature_c=reading_c if thermometer else None,
        )
        for number, reading_c in enumerate(readings_c.tolist())
    ]


def in_one_room(histories: Sequence[SensingHistory], progress: Array, rng: np.random.Generator) -> list[Sensing]:
    """Each path's sensing, all at the first one's temperature."""
    first, *others = (history.at(progress, rng) for history in histories)
    return [first, *(each._replace(temperature_c=first.temperature_c, open_share=first.open_share) for each in others)]
