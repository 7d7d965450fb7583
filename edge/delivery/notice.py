"""What hooks are sent, and where it waits."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

Notice = Mapping[str, Any]


class Queued(Protocol):
    @property
    def id(self) -> int: ...

    @property
    def notice(self) -> Notice: ...


class Outbox(Protocol):
    """Callable from any thread."""

    def pending(self, hook: str, /) -> Sequence[Queued]:
        """The rows that are neither delivered nor cancelled, oldest first."""

    def delivered(self, row: int, /) -> None: ...

    def failed(self, row: int, error: str, /) -> None: ...


def is_over(notice: Notice) -> bool:
    """Whether the notice ends an alarm. The end of a stop request is its release."""
    return notice["event"] in ("cleared", "reset")


def subject(notice: Notice) -> tuple[object, ...]:
    """The same for all notices about one alarm, which must arrive in order."""
    return notice.get("specimen"), notice.get("alarm"), notice.get("path")
