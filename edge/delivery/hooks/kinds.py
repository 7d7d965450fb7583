"""From a hook's settings to its carrier."""

import importlib

from edge.delivery.hooks.carrier import Carrier, DeliveryError, Site
from edge.delivery.secrets import redact
from edge.delivery.settings import Hook
from edge.errors import InputError

_CARRIERS = {
    "command": ("command", "Command"),
    "python": ("function", "Function"),
    "webhook": ("webhook", "Webhook"),
    "mqtt": ("mqtt", "Mqtt"),
    "apprise": ("message", "Message"),
    "modbus": ("coil", "Coil"),
}


def make_carrier(hook: Hook, site: Site) -> Carrier:
    """Sends nothing. An output hook has no carrier: the rig's thread drives its line."""
    module, name = _CARRIERS[hook.kind]
    try:
        return getattr(importlib.import_module(f"edge.delivery.hooks.{module}"), name)(hook, site)
    except InputError as error:
        raise InputError(f'hook "{hook.name}" of rig {site.rig}: {error}') from None


def describe(error: Exception) -> str:
    """A failure in one short line that is safe to store."""
    text = str(error) if isinstance(error, DeliveryError | InputError) else f"{type(error).__name__}: {error}"
    return " ".join(redact(text).split())[:500]
