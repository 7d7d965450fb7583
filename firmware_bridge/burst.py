"""The excitation."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


@dataclass(frozen=True, slots=True)
class Burst:
    """A sine under a Hanning window."""

    frequency_hz: float = 230e3
    cycles: float = 5.0

    @property
    def duration_s(self) -> float:
        return self.cycles / self.frequency_hz

    def waveform(self, time_s: "NDArray[np.floating]") -> "NDArray[np.float64]":
        """The burst of unit height that starts at time zero."""
        import numpy as np  # settings hold a Burst, and `status` starts sooner without NumPy

        turn = 2 * np.pi * np.clip(time_s / self.duration_s, 0.0, 1.0)
        return 0.5 * (1 - np.cos(turn)) * np.sin(self.cycles * turn)
