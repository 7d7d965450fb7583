"""What can go wrong with a unit, divided by what the caller should do."""


class UnitError(Exception):
    """The unit did not do what was asked. The message names the device and the remedy."""


class UnitLost(UnitError):
    """The unit is absent, silent or has restarted: open it again later."""


class PortBusy(UnitLost):
    """Another process has the port."""


class WrongUnit(UnitLost):
    """Another unit answers on the port."""


class UnitRefused(UnitError):
    """The unit works, but cannot do this: trying again will not help."""
