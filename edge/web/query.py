"""The query of the request in hand. What is malformed is refused by name."""

import math

from flask import request
from werkzeug.exceptions import BadRequest, NotFound

from edge.store.store import Store


def specimen(store: Store) -> str | None:
    name = request.args.get("specimen")
    if name is not None and store.specimens.get(name) is None:
        raise NotFound(f"rig {store.rig} has no specimen {name}.")
    return name


def whole(name: str, lowest: int, highest: int, default: int) -> int:
    value = request.args.get(name, type=int) if name in request.args else default
    if value is None or not lowest <= value <= highest:
        raise BadRequest(f"{name}: give a whole number from {lowest} to {highest}.")
    return value


def view() -> tuple[float, float] | None:
    if "from" not in request.args and "to" not in request.args:
        return None
    start, end = (request.args.get(name, math.nan, float) for name in ("from", "to"))
    if not (start < end and math.isfinite(end - start)):
        raise BadRequest("from, to: give two numbers, the lower first.")
    return start, end
