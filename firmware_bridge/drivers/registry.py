"""Finding a driver by name."""

from importlib.metadata import EntryPoint, entry_points

from firmware_bridge.clock import Clock
from firmware_bridge.drivers.interface import Driver
from firmware_bridge.errors import UnitRefused
from firmware_bridge.settings import UnitSettings

GROUP = "crackwatch.drivers"
_BUILT_IN = {
    "serial": "firmware_bridge.drivers.serial_unit:SerialUnit",
    "red-pitaya": "firmware_bridge.drivers.red_pitaya:RedPitaya",
}


def make_driver(settings: UnitSettings, clock: Clock) -> Driver:
    """`settings.driver` is a built-in name, an installed entry point or `module:Class`."""
    name = settings.driver
    target = name if ":" in name else _BUILT_IN.get(name)
    if target is None:
        installed = {point.name: point.value for point in entry_points(group=GROUP)}
        if name not in installed:
            raise UnitRefused(f"there is no driver {name!r}; use one of {', '.join(sorted(_BUILT_IN | installed))}")
        target = installed[name]
    try:
        kind = EntryPoint(name, target, GROUP).load()
    except Exception as error:
        remedy = "install its package, or put its folder on PYTHONPATH"
        raise UnitRefused(f"driver {name!r} cannot be loaded ({error!r}); {remedy}") from error
    if not (isinstance(kind, type) and issubclass(kind, Driver)):
        raise UnitRefused(f"driver {name!r} is no subclass of crackwatch.Driver; name the driver's class")
    return kind(settings, clock)
