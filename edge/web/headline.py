"""A rig's state in the few words that a passer-by reads."""

from typing import Any

from edge.alarms.equipment import duration
from edge.cli.output import size_text
from edge.monitor.status import Level, Status, rig_status
from edge.store.store import Store

LEVELS: tuple[Level, ...] = ("ok", "idle", "warning", "alarm")


def rig_summary(store: Store) -> dict[str, Any]:
    """The status command's object, with words for the screen. `revision` changes whenever something is stored."""
    status = rig_status(store)
    fields, age_s = status.as_json(), status.last_good_age_s
    for path in fields["paths"]:
        path["size"] = size_text(path["verdict"]) if path["verdict"] else ""
    if not status.running:  # a recording's healthy paths say nothing about now
        for part in (fields, *fields["paths"]):
            part["level"] = "idle" if part["level"] == "ok" else part["level"]
    headline, detail = _words(status, store.purpose == "replay")
    return fields | {
        "headline": headline,
        "detail": detail,
        "purpose": store.purpose,
        "last_good_age": None if age_s is None else duration(age_s),
        "revision": f"{store.verdicts.last_id()}.{store.query('SELECT max(id) FROM logbook')[0][0] or 0}",
    }


def unreadable(rig: str, error: Exception) -> dict[str, Any]:
    nothing = Status(rig, False, "warning", [str(error)], None, [], [], None, None, 0).as_json()
    unknown = dict.fromkeys(("purpose", "last_good_age", "revision"))
    return nothing | unknown | {"headline": "The store cannot be read", "detail": str(error)}


def _words(status: Status, replayed: bool) -> tuple[str, str]:
    active = {alarm.kind: alarm for alarm in status.alarms if alarm.active}
    cracked, suspected = (
        ", ".join(path.path for path in status.paths if path.condition == condition)
        for condition in ("cracked", "crack suspected")
    )
    specimen, problem = status.specimen, next(iter(status.problems), "")
    if replayed:
        return (
            f"Recorded test{f': crack on {cracked}' * bool(cracked)}",
            "These are replayed recordings. No rig is watched.",
        )
    if "stop" in active and active["stop"].escalated:
        return "The rig has not stopped", active["stop"].message
    for kind, headline in (("stop", "Stop requested"), ("fracture", "Rig stopped or specimen fractured")):
        if kind in active:
            cause = active[kind].message.removeprefix(f"{headline}: ")
            return headline, cause if status.running else problem
    if cracked:
        # The alarm's own message has the size at which it was raised, which the path's tile has left behind.
        others = [text for text in status.problems if "crack" not in active or text != active["crack"].message]
        sizes = [size_text(path.verdict.as_json()) for path in status.paths if path.verdict and path.level == "alarm"]
        now = f"Now {', '.join(filter(None, sizes))}" if any(sizes) else "Its size is not known now"
        return f"Crack on {cracked}", next((text for text in others if not text.startswith("Crack on ")), now)
    if status.level == "warning":
        if not status.running:
            return "Not monitored", problem
        if suspected:
            return f"Crack suspected on {suspected}", problem or "More inspections will confirm or dismiss it"
        return "Needs attention", problem
    if specimen is None or specimen.outcome:
        last = f"Specimen {specimen.name} is finished: {specimen.outcome}" if specimen else "None has been started yet"
        return "No test is running", last if status.running else f"{last}. {problem}"
    if specimen.paused_until:
        return "Paused", "Silence raises no alarm until the pause is over"
    if status.level == "ok":
        return "All is well", "No crack was seen at the last inspection"
    return "Not judged yet", "Each path needs a baseline, and then its first inspection"
