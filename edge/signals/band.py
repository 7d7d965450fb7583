"""The part of a record's spectrum that the burst excites. One FFT serves filtering, resampling and timing."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from firmware_bridge.burst import Burst

LEAST_SAMPLES_A_PERIOD = 4
TAPER_PERIODS = 2.5
_FLAT, _EDGE = 0.25, 0.7  # the pass band's half-widths, as shares of the burst's frequency


class Band:
    """The pass band for records of one length and rate. Records are rows; times count from the first sample."""

    def __init__(self, burst: Burst, samples: int, sample_rate_hz: float) -> None:
        self.duration_s = samples / sample_rate_hz
        self.usable_s = self.duration_s - TAPER_PERIODS / burst.frequency_hz
        centre = burst.frequency_hz * self.duration_s
        self._bins = slice(int(centre * (1 - _EDGE)) + 1, int(centre * (1 + _EDGE)) + 1)
        top = min(int(centre * 8), samples // 2 + 1)
        self._noise_bins = slice((self._bins.stop + top) // 2, top, max((top - self._bins.stop) // 128, 1))
        self.omega = (2 * np.pi / self.duration_s * np.arange(self._bins.start, self._bins.stop)).astype(np.float32)

        detuning = np.abs(self.omega / (2 * np.pi * burst.frequency_hz) - 1)
        weights = 1 + np.cos(np.pi * np.clip((detuning - _FLAT) / (_EDGE - _FLAT), 0, 1))
        self.weights = weights.astype(np.float32)
        self._noise_gain = float(np.sqrt(np.sum(weights**2) / np.log(2)))  # the median of a Rayleigh value to its rms

        # The end of a record is loud. Cut off hard, it would leak into the noise bins and wrap round to the start.
        tapered = round(TAPER_PERIODS / burst.frequency_hz * sample_rate_hz)
        self._taper = np.cos(np.linspace(0, np.pi / 2, tapered), dtype=np.float32) ** 2

        sent = np.fft.rfft(burst.waveform(np.arange(samples) / sample_rate_hz), norm="forward")[self._bins]
        self._lags = 1 << int(1.8 * len(self.omega)).bit_length()
        self._matched = (weights * sent.conj() * self._lags / np.sum(weights * np.abs(sent) ** 2)).astype(np.complex64)
        self.lag_s = self.duration_s / self._lags

    def analyse(self, volts: NDArray[np.float32]) -> tuple[NDArray[np.complex64], NDArray[np.float32]]:
        """The spectra in the band, and the rms noise that the floor above the band implies within it.

        `volts` is overwritten.
        """
        volts -= np.add.reduce(volts, axis=1, keepdims=True) / volts.shape[1]
        volts[:, -len(self._taper) :] *= self._taper
        spectra = np.fft.rfft(volts, norm="forward").astype(np.complex64, copy=False)
        floor = np.abs(spectra[:, self._noise_bins]).astype(np.float32, copy=False)
        floor.sort()
        return spectra[:, self._bins], floor[:, floor.shape[1] // 2] * self._noise_gain

    def correlate(self, spectra: NDArray[np.complex64]) -> NDArray[np.complex64]:
        """The height of a burst starting at each multiple of `lag_s`, turned back by `omega[0]` times that lag."""
        return np.fft.ifft(spectra * self._matched, self._lags).astype(np.complex64, copy=False)

    def sampler(self, time_s: NDArray[np.float64]) -> NDArray[np.complex64]:
        """The matrix that takes spectra to their filtered analytic signals at these times."""
        return self.weights[:, None] * phasor(np.outer(self.omega, time_s))


band_for = lru_cache(maxsize=16)(Band)


def phasor(angle_rad: NDArray[np.floating]) -> NDArray[np.complex64]:
    """exp(i angle), several times faster than NumPy's complex exponential."""
    angle = angle_rad.astype(np.float32, copy=False)
    result = np.empty(angle.shape, np.complex64)
    result.real, result.imag = np.cos(angle), np.sin(angle)
    return result
