"""A rig's state as watchdogs are told it."""

from typing import Any

from edge.store.store import Store


def health(store: Store) -> dict[str, Any]:
    live = store.live()
    return {"rig": store.rig, **(live._asdict() if live else {})}
