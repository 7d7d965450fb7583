"""Reading a driver's own settings."""

from typing import TypeVar

from pydantic import BaseModel, ValidationError

from firmware_bridge.errors import UnitRefused
from firmware_bridge.settings import UnitSettings

_Options = TypeVar("_Options", bound=BaseModel)


def read_options(model: type[_Options], settings: UnitSettings) -> _Options:
    try:
        return model.model_validate(settings.options)
    except ValidationError as error:
        faults = "; ".join(f"{'.'.join(map(str, ('options', *each['loc'])))}: {each['msg']}" for each in error.errors())
        raise UnitRefused(f"{faults}. The {settings.driver} driver takes {', '.join(model.model_fields)}") from error
