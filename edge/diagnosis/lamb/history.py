"""What is remembered of a path since its baseline, and of the causes on a specimen."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from edge.diagnosis.lamb.change import ReferenceSignal, Signal
from edge.diagnosis.lamb.drift import Drift
from edge.diagnosis.lamb.estimate import Remembered
from edge.diagnosis.lamb.trail import Trail
from edge.errors import InputError

_COMPLEX = ("offset", "held", "last")


class SpecimenCauses(NamedTuple):
    """The cracks and failing discs that the paths of one specimen have shown."""

    remembered: tuple[Remembered, ...] = ()

    def to_bytes(self) -> bytes:
        return json.dumps([each._asdict() for each in self.remembered]).encode()

    @classmethod
    def from_bytes(cls, saved: bytes) -> "SpecimenCauses":
        try:
            return cls(tuple(Remembered(**each) for each in json.loads(saved)))
        except (ValueError, TypeError) as error:
            raise InputError("a specimen's saved state is damaged. Take new baselines.") from error


class PathHistory(NamedTuple):
    """`drawn` is the drawing's path that this one is, or is taken to be like.

    A path that is only like it is judged alone, and keeps its own causes in `remembered`, which is otherwise None.
    `checksum` is that of the last record, and `records` counts those in a row that all differed.
    `level` is a running average of the direct packet's log amplitude from the baseline, and `strongest` its highest.
    """

    drawn: int
    drift: Drift
    trail: Trail
    remembered: tuple[Remembered, ...] | None
    checksum: int = 0
    records: int = 1
    level: float = 0.0
    strongest: float = 0.0

    def saved(self) -> tuple[dict[str, Any], list[Signal]]:
        drift = self.drift._asdict()
        trail, signals = self.trail, [drift.pop(name).signal for name in ("reference", "anchor")]
        drift |= {name: (drift[name].real, drift[name].imag) for name in _COMPLEX}
        remembered = self.remembered and [each._asdict() for each in self.remembered]
        legs = {"legs": trail.legs, "followed": (trail.followed.real, trail.followed.imag), "ended": trail.ended}
        return self._asdict() | {"drift": drift, "trail": legs, "remembered": remembered}, [*signals, trail.mark.signal]

    @classmethod
    def restored(cls, header: dict[str, Any], signals: Sequence[Signal]) -> "PathHistory":
        """`signals` start with the baseline's. A state of version 2 has no trail, so one starts at its reference."""
        baseline, signal, anchor, *marks = signals
        reference, drift = _reference(signal, baseline), header["drift"]
        trail = Trail(reference)
        if marks:
            legs, followed, ended = (header["trail"][name] for name in Trail._fields[1:])
            mark = reference if (marks[0] == signal).all() else _reference(marks[0], baseline)
            trail = Trail(mark, tuple(map(tuple, legs)), complex(*followed), ended)
        drift |= {name: complex(*drift[name]) for name in _COMPLEX}
        drift |= {name: drift[name] and tuple(drift[name]) for name in ("known_mm", "scatter")}
        drift |= {"reference": reference, "anchor": reference if (anchor == signal).all() else ReferenceSignal(anchor)}
        listed = header["remembered"]
        remembered = None if listed is None else tuple(Remembered(**each) for each in listed)
        return cls(header["drawn"], Drift(**drift), trail, remembered, *(header[name] for name in cls._fields[4:]))


def _reference(signal: Signal, baseline: Signal) -> ReferenceSignal:
    return ReferenceSignal(baseline) if (signal == baseline).all() else ReferenceSignal(signal, baseline)
