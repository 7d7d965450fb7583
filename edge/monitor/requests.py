"""The one way in for an operator: a request goes into the store, and the holder of the rig's lock applies it."""

import getpass
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from edge.errors import InputError
from edge.monitor.actions import Action, AtHold, RecordBaseline, parse_action
from edge.monitor.campaign import Campaign
from edge.settings.rig import RigSettings
from edge.store.journal import Journal
from edge.store.live import Live
from edge.store.records import Request
from edge.store.store import RigBusyError, Store
from firmware_bridge.clock import SystemClock
from firmware_bridge.errors import UnitError

ANSWER_S = 60.0
_POLL_S = 0.05
_NO_MONITOR = "no monitor is running to wait for a hold. Start crackwatch run, and ask again."


class Waiting(NamedTuple):
    """A request that has been accepted, and needs a hold."""

    id: int
    who: str
    action: AtHold


class Inbox:
    """The lock holder's end."""

    def __init__(self, campaign: Campaign, *, running: bool = True) -> None:
        self._running = running
        self._campaign, self._journal, self._requests = campaign, campaign.journal, campaign.journal.store.requests
        self.waiting: list[Waiting] = []

    def serve(self, commit: Callable[[], object]) -> Iterator[Action]:
        """Apply each new request, committed with its answer, and yield those that were accepted.

        While the store cannot be written, requests stay as they are: an answer in memory would be applied twice.
        """
        requests = [] if self._journal.error else self._requests.open()
        if not self._journal.error:
            self.waiting = []
        for request in requests:
            accepted = self._serve(request)
            commit()
            if accepted:
                yield accepted
            if self._journal.error:
                return

    def answer(self, request_id: int, status: str, text: str) -> None:
        if status != "waiting":
            self.waiting = [each for each in self.waiting if each.id != request_id]
        self._journal.write(lambda: self._requests.answer(request_id, status, text))

    def refuse_stale(self) -> None:
        """At a start: what was asked long ago, of a monitor that had died, is no longer wanted."""
        for request in self._requests.open():
            if abs(time.time() - request.time) > ANSWER_S:
                self.answer(request.id, "refused", "the monitor was restarted first. Ask again.")

    def _serve(self, request: Request) -> Action | None:
        stop = self._campaign.board.active("stop")
        try:
            action = parse_action(request.action)
            if isinstance(action, RecordBaseline):
                action = self._campaign.check_baseline(action)
            text = self._campaign.apply(action, request.who)
        except InputError as refusal:
            self.answer(request.id, "refused", str(refusal))
            return None
        if stop and not (self._running or self._campaign.board.active("stop")):
            text += ". The stop's line or coil stays on until crackwatch run next starts"
        if isinstance(action, AtHold):
            self.waiting.append(Waiting(request.id, request.who, action))
        if request.status == "waiting":
            return None
        self.answer(request.id, "waiting" if isinstance(action, AtHold) else "done", text)
        if self._campaign.specimen is None:
            for orphan in list(self.waiting):
                self.answer(orphan.id, "refused", "the specimen was finished first.")
        return action


def submit(
    store: Store, action: Action, who: str, settings: RigSettings | None = None, *, hold_s: float = 0.0
) -> Request:
    """Ask the rig, and return the answered request. InputError if it is refused or nobody answers.

    A baseline or an inspection comes back `waiting` unless `hold_s` says how long to wait for its hold. With no
    monitor running, this process applies the request; it can wait for a hold only if it has the `settings`.
    """
    request_id = store.requests.add(action.model_dump(mode="json"), who, time.time())
    deadline = time.monotonic() + (hold_s if hold_s and isinstance(action, AtHold) else ANSWER_S)
    open_ = ("pending", "waiting") if hold_s else ("pending",)
    try:
        while (request := store.requests.get(request_id)) and request.status in open_:
            if time.monotonic() > deadline:
                raise _unanswered(store, store.live() if request.status == "waiting" else None)
            try:
                store.take_lock()
            except RigBusyError:
                time.sleep(_POLL_S)
                continue
            try:
                if settings and hold_s and isinstance(action, AtHold):
                    _attend(store, settings, request_id, deadline)
                else:
                    _serve_alone(store, settings)
            finally:
                store.release_lock()
    except BaseException:
        with suppress(InputError):
            store.requests.withdraw(request_id)
        raise
    if request is None or request.status == "refused":
        raise InputError(f"{store.rig}: {request.answer if request else 'the request has vanished.'}")
    return request


def local_user() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):
        return "operator"


def _serve_alone(store: Store, settings: RigSettings | None) -> None:
    """Hooks are told by the next run: a command that acknowledges an alarm must not deliver an old stop."""
    setups = store.setups.all()
    if settings is None and setups and store.purpose == "run":
        settings = RigSettings(**setups[-1].settings)
    hooks, paths = (settings.hook, [path.name for path in settings.path]) if settings else ((), [])
    journal = Journal(store)
    campaign = Campaign(journal, SystemClock(), hooks, paths)
    inbox = Inbox(campaign, running=False)
    inbox.refuse_stale()
    journal.commit()
    list(inbox.serve(journal.commit))
    for waiting in list(inbox.waiting):
        inbox.answer(waiting.id, "refused", _NO_MONITOR)
    journal.commit()
    if journal.error:
        raise InputError(journal.error)


def _attend(store: Store, settings: RigSettings, request_id: int, deadline: float) -> None:
    from edge.monitor.monitor import Monitor

    def unanswered() -> bool:
        return any(request.id == request_id for request in store.requests.open())

    with Monitor(settings, store, SystemClock(), attended=True) as monitor:
        monitor.serve()
        try:
            if unanswered():
                monitor.bench.connect()
        except UnitError as error:
            raise InputError(f"{settings.origin}: {error}") from error
        while unanswered():
            if time.monotonic() > deadline:
                raise _unanswered(store, monitor.live())
            monitor.step()


def _unanswered(store: Store, live: Live | None) -> InputError:
    doing = f"was still waiting for {live.waiting_for}" if live else "did not answer"
    cause = f": {live.store_error or live.problem}" if live and (live.store_error or live.problem) else ""
    return InputError(f"{store.rig}: the monitor {doing}{cause}. The request is withdrawn; ask again.")
