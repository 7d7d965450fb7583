"""What drivers on a port share: finding the right unit."""

from abc import abstractmethod

from firmware_bridge.clock import Clock
from firmware_bridge.drivers.interface import Driver, Identity
from firmware_bridge.errors import UnitError, UnitLost, WrongUnit
from firmware_bridge.link import Link, SerialLink
from firmware_bridge.settings import UnitSettings


def require_unit(identity: Identity, serial: str | None, port: str) -> None:
    if serial is not None and identity.serial != serial:
        raise WrongUnit(
            f"{port}: unit {identity.serial} answers, not {serial}; "
            "connect the right one, or change identity, start again and take new baselines"
        )


class LinkedDriver(Driver):
    """Tries each port on which the unit may be, and changes nothing on a unit until it has proved to be the one."""

    def __init__(self, settings: UnitSettings, clock: Clock, link: Link | None = None) -> None:
        super().__init__(settings, clock)
        self.link = link or SerialLink(settings)
        self._serial = settings.identity

    @abstractmethod
    def identify(self) -> Identity: ...

    @abstractmethod
    def configure(self) -> None: ...

    def open(self) -> Identity:
        errors: list[UnitError] = []
        for port in self.link.ports():
            try:
                self.link.open(port)
                identity = self.identify()
                require_unit(identity, self._serial, port)
                self._serial = identity.serial
                self.configure()
            except UnitError as error:
                self.close()
                errors.append(error)
            else:
                return identity
        absent = UnitLost(f"{self.settings.port}: no such port; check the name, cable and power")
        raise max(errors, key=lambda error: type(error) is not UnitLost, default=absent)

    def close(self) -> None:
        self.link.close()
