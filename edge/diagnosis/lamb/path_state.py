"""All that judging remembers about one path."""

import json
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from edge.diagnosis.lamb.history import PathHistory
from edge.diagnosis.lamb.observation import PathBaseline
from edge.diagnosis.lamb.version1.history import HistoryV1, named_header
from edge.errors import InputError
from edge.signals.packets import Reading
from edge.signals.preparation import Layout

VERSION = 3
_FACTS = ("temperature_c", "cracked", "crack_mm")

Past = TypeVar("Past", bound=PathHistory | HistoryV1)


class PathState(NamedTuple, Generic[Past]):
    """A path's baseline, and what has happened since, as its bundle's version keeps that."""

    baseline: PathBaseline
    history: Past

    def to_bytes(self) -> bytes:
        """A line of JSON, then the signals as little-endian complex64."""
        baseline, (fields, signals) = self.baseline, self.history.saved()
        header = {
            "version": VERSION,
            "layout": baseline.layout._asdict(),
            "reading": baseline.reading._asdict(),
            **{name: getattr(baseline, name) for name in _FACTS},
            **fields,
        }
        return json.dumps(header).encode() + b"\n" + np.array([baseline.signal, *signals], "<c8").tobytes()

    @staticmethod
    def from_bytes(saved: bytes) -> "PathState[Any]":
        try:
            line, body = saved.split(b"\n", 1)
            header = json.loads(line)
            header = named_header(*header) if isinstance(header, list) else header
            if (version := header["version"]) > VERSION:
                raise InputError(f"a path's saved state has format version {version}. Upgrade crackwatch.")
            restore = PathHistory.restored if "drift" in header else HistoryV1.restored
            count = 3 if "drift" in header and version == 2 else 4
            signals = list(np.frombuffer(body, "<c8").reshape(count, -1))
            facts = (header[name] for name in _FACTS)
            baseline = PathBaseline(Layout(**header["layout"]), signals[0], Reading(**header["reading"]), *facts)
            history: Any = restore(header, signals)
            return PathState(baseline, history)
        except (ValueError, TypeError, KeyError) as error:
            raise InputError("a path's saved state is damaged. Take a new baseline.") from error
