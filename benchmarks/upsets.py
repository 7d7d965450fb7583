"""What can befall a simulated test besides a crack, in forms that training never draws."""

from dataclasses import replace

import numpy as np

from training.detector.simulated_tests import MOST_LOWERING


def _changed(holds, change):
    """These holds with `change(number, place, time_s, volts)` in place of each record's volts."""

    def record_of(number, place, record):
        [capture] = record.captures
        time_s = np.arange(len(capture.volts)) / capture.sample_rate_hz
        volts = change(number, place, time_s, capture.volts).astype(np.float32)
        return record._replace(captures=[replace(capture, volts=volts)])

    return [
        hold._replace(records=[record_of(number, *each) for each in enumerate(hold.records)])
        for number, hold in enumerate(holds)
    ]


def through_a_curing_bond(burst, holds, progress, rng):
    """Bedding-in as a linear filter: the gain changes, the waves are delayed, and the pass band tilts and narrows."""
    paths = len(holds[0].records)
    gain, delay_rad = rng.uniform(-MOST_LOWERING, 0.6, paths), rng.uniform(-1.1, 1.1, paths)
    tilt, bend = (rng.normal(0, size, (paths, 2)) @ [1, 1j] for size in (0.5, 1.0))
    course = -np.expm1(-np.asarray(progress)[:, None] / np.exp(rng.uniform(np.log(0.03), np.log(0.2), paths)))

    def filtered(number, place, time_s, volts):
        waves, size = volts * (time_s > 1.1 * burst.duration_s), 2 * len(volts)
        ratio = np.fft.rfftfreq(size, time_s[1]) / burst.frequency_hz
        detuning = np.tanh(2 * ratio - 2) / 2
        change = gain[place] - 1j * delay_rad[place] * ratio + tilt[place] * detuning + bend[place] * detuning**2
        response = np.exp(course[number, place] * change)
        return volts - waves + np.fft.irfft(np.fft.rfft(waves, size) * response)[: len(volts)]

    return _changed(holds, filtered)


def under_a_finger(burst, holds, rng):
    """The waves lose 5 to 35 %, and the later ones up to twice as much."""
    loss, later = rng.uniform(0.05, 0.4), rng.uniform(0, 1)

    def damped(number, place, time_s, volts):
        bursts = time_s / burst.duration_s
        return volts * np.exp(-loss * (bursts > 1.1) * (1 + later * np.clip(bursts - 2, 0, 1)))

    return _changed(holds, damped)
