"""What a driver provides."""

from abc import ABC, abstractmethod
from typing import Literal, NamedTuple, Self

from firmware_bridge.capture import Capture
from firmware_bridge.clock import Clock
from firmware_bridge.errors import UnitRefused
from firmware_bridge.settings import UnitSettings

Output = Literal["done", "hold_request", "stop", "heartbeat", "alarm"]


class Identity(NamedTuple):
    """`serial` tells this unit from every other. Channels are numbered from 1."""

    model: str
    serial: str
    firmware: str
    channels: int


class Load(NamedTuple):
    """The load input now, and its extremes since the last reading, or over as much of that time as the unit saw."""

    now_v: float
    low_v: float
    high_v: float


class Signals(NamedTuple):
    """One fresh reading of the rig. What the unit cannot measure, or has not measured anew, is None.

    `counter` counts cycles. `counter_epoch` changes whenever the unit knows that the counter started again.
    """

    load: Load | None = None
    holding: bool | None = None
    shaking: bool | None = None
    counter: int | None = None
    counter_epoch: int = 0
    temperature_c: float | None = None


class Driver(ABC):
    """One unit, used by one thread. Every call returns or raises a `UnitError` within a bounded time.

    The constructor does no I/O. After a `UnitLost` the caller closes the driver and opens it again.
    """

    def __init__(self, settings: UnitSettings, clock: Clock) -> None:
        self.settings = settings
        self.clock = clock

    @abstractmethod
    def open(self) -> Identity:
        """Connect and apply the settings."""

    @abstractmethod
    def close(self) -> None:
        """Let go of the unit. Safe at any time, and never raises."""

    def capture(self, channel: int) -> Capture:
        """Send the burst on a path and return a record made during this call."""
        raise UnitRefused(f"the {self.settings.driver} driver cannot capture a path")

    def ringdown(self, channel: int) -> Capture:
        """Tap a beam and return its free vibration."""
        raise UnitRefused(f"the {self.settings.driver} driver cannot take a ring-down")

    def signals(self) -> Signals:
        return Signals()

    def set_output(self, line: Output, on: bool) -> None:
        raise UnitRefused(f"the {self.settings.driver} driver has no {line} line")

    @property
    def has_outputs(self) -> bool:
        return type(self).set_output is not Driver.set_output

    def __enter__(self) -> Self:
        try:
            self.open()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
