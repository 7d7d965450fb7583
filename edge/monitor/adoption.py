"""Which model judges a specimen. A new one is adopted between specimens, never within one."""

from contextlib import suppress

from edge.errors import InputError
from edge.monitor.campaign import Campaign
from edge.monitor.method import Method, load_method
from edge.settings.rig import RigSettings, read_settings
from edge.store.database import StoreError


def method_for_specimen(settings: RigSettings, campaign: Campaign) -> Method:
    """The model in the settings, unless the specimen was begun with another that still fits them."""
    method, begun_with = load_method(settings), campaign.progress.model
    if begun_with not in (None, method.identity):
        with suppress(InputError):
            kept = load_method(settings, campaign.journal.store.setups.model_path(str(begun_with)))
            campaign.log(
                "model",
                f"Specimen {campaign.name} keeps model {kept.name} ({kept.identity}); "
                f"{method.name} ({method.identity}) is adopted with the next specimen",
            )
            return kept
    return _copied(method, campaign)


def adopt(settings: RigSettings, campaign: Campaign, in_use: Method) -> tuple[RigSettings, Method]:
    """For a new specimen: the model that rig.toml names now, so that adopting one needs no restart."""
    try:
        now = settings.model_copy(update={"model": read_settings(settings.file).model}) if settings.file else settings
        method = load_method(now)
    except InputError as error:
        campaign.log("model", f"Model {in_use.name} ({in_use.identity}) stays in use: {error}")
        return settings, in_use
    if method.identity != in_use.identity:
        campaign.log("model", f"Model {method.name} ({method.identity}) is adopted")
    return now, _copied(method, campaign)


def _copied(method: Method, campaign: Campaign) -> Method:
    """A full disk is no reason to leave a rig unwatched."""
    try:
        campaign.journal.store.setups.keep_model(method.identity, method.source)
    except StoreError as error:
        campaign.log("model", f"Keep model {method.name} yourself, as the store could not copy it: {error}")
    return method
