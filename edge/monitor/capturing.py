"""Capturing every path at one hold."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

from edge.monitor.method import Method
from edge.settings.rig import RigSettings
from edge.settings.sections import PathSettings
from firmware_bridge.capture import Capture
from firmware_bridge.errors import UnitError, UnitLost
from firmware_bridge.rig.bench import Bench, RigStatus

log = logging.getLogger(__name__)


class Taken(NamedTuple):
    """A path's capture, or why the unit refused it."""

    path: PathSettings
    captures: Sequence[Capture]
    refusal: str | None = None


def capture_paths(settings: RigSettings, method: Method, bench: Bench) -> list[Taken] | str:
    """Or why they cannot be judged: the hold broke, or the unit was lost."""
    taken = []
    for path in settings.path:
        try:
            taken.append(Taken(path, [method.capture(bench, path)]))
        except UnitLost as error:
            return f"the unit was lost during a capture: {error}"
        except UnitError as error:
            taken.append(Taken(path, [], str(error)))
    if bench.recheck() and not is_shaking(settings, bench.status):
        return taken
    trouble = "a hold ended before its captures did; make the rig hold for longer"
    log.warning("rig %s: %s", settings.name, trouble)
    return trouble


def is_shaking(settings: RigSettings, status: RigStatus) -> bool:
    """The unit may know better than an operator who says that the shaker has stopped."""
    return settings.vibration and bool(status.cycling)
