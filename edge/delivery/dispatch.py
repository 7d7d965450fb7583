"""A rig's hooks, as its thread sees them. No method but leaving the context waits for anything."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from edge.delivery.hooks.carrier import Site
from edge.delivery.hooks.kinds import make_carrier
from edge.delivery.notice import Notice, Outbox
from edge.delivery.settings import Hook
from edge.delivery.worker import Worker

_DRAIN_S = 3.0


class Dispatcher:
    """Raises InputError for a hook that could never work: a missing program, function, extra or secret."""

    def __init__(self, hooks: Sequence[Hook], outbox: Outbox, *, rig: str, folder: Path) -> None:
        site = Site(rig, folder)
        self._workers = [Worker(hook, make_carrier(hook, site), outbox) for hook in hooks if hook.kind != "output"]

    def __enter__(self) -> Self:
        for worker in self._workers:
            worker.start()
        return self

    def __exit__(self, *error: object) -> None:
        """Give the hooks a moment. What they do not deliver stays in the outbox for the next run."""
        for worker in self._workers:
            worker.finish()
        deadline = time.monotonic() + _DRAIN_S
        for worker in self._workers:
            worker.join(max(deadline - time.monotonic(), 0))

    def wake(self) -> None:
        """Call after a commit that queued or cancelled notices."""
        for worker in self._workers:
            worker.wake()

    def send_unsaved(self, notice: Notice) -> None:
        """Deliver from memory. If it reaches the outbox later under the same id, it is not sent twice."""
        for worker in self._workers:
            if worker.hook.wants(notice["topic"]):
                worker.add_unsaved({**notice, "unsaved": True})

    def publish_status(self, status: Notice) -> None:
        for worker in self._workers:
            worker.status = status

    def failing(self) -> dict[str, str]:
        """The latest error of each hook that has an undelivered notice or has lost its broker."""
        errors = {worker.hook.name: worker.delivery_error or worker.connection_error for worker in self._workers}
        return {name: error for name, error in errors.items() if error}
