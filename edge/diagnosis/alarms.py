"""The alarm rules: what the last few verdicts add up to. A confirmed crack, a reason to stop, or a faulty sensor."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal, NamedTuple

from edge.diagnosis.acquisition import BaselineRequest
from edge.diagnosis.verdict import Verdict

_SOUND_INSPECTIONS = 5  # without a fault, to clear a sensor alarm; fewer would let a loose lead chatter
_NO_WAVE = ("no_arrival", "dead_sensor")  # they differ only in whether crosstalk shows that the burst was sent


class Rules(NamedTuple):
    """A crack is confirmed by `confirm` of the last `of` verdicts, and past `stop_mm` by `stop_confirm` of them."""

    confirm: int = 3
    of: int = 5
    sensor_faults: int = 3
    stop_mm: float | None = None
    stop_confirm: int = 2

    @property
    def inspections_to_stop(self) -> int:
        """The most inspections after the first suspicion until the stop, for a crack that is past its threshold."""
        return self.of - 1


class Subject(NamedTuple):
    """What an alarm is about: the path that raised it, and the crack's site or the failed disc where that is known."""

    kind: str
    path: str | None = None
    site: str | None = None


class AlarmEvent(NamedTuple):
    event: Literal["raised", "cleared"]
    subject: Subject
    text: str = ""


@dataclass(frozen=True, slots=True)
class Evidence:
    """A path's last few verdicts, newest last, and the `site` of the crack that it follows.

    `confirmed` outlasts a reset. `unsized_mm` is the last estimate before a baseline of unknown length, from which
    the stop counts the growth since.
    """

    cracked: tuple[bool, ...] = ()
    alarming: tuple[bool, ...] = ()
    past_stop: tuple[bool, ...] = ()
    faults: tuple[bool, ...] = ()
    confirmed: bool = False
    size_mm: float = 0.0
    unsized_mm: float = 0.0
    site: str | None = None

    @property
    def suspect(self) -> bool:
        return self.confirmed or any(self.cracked)

    def after_reset(self, alarm: Subject, path: str) -> "Evidence":
        """A crack or a stop whose alarm is reset has to be confirmed anew, on every path that sees it."""
        if alarm.kind == "stop":
            return replace(self, past_stop=())
        return replace(self, alarming=()) if alarm.kind == "crack" and _concerns(alarm, path, self.site) else self


def declared_crack(
    request: BaselineRequest, path: str, evidence: Evidence, standing: Iterable[Subject]
) -> BaselineRequest:
    """The request with `cracked` and `crack_mm` settled, so that a new baseline hides no crack.

    A path stays cracked if its crack is confirmed, is being counted towards an alarm, or was the last call. Only a
    declared size of zero takes that back, and only once any alarm for the crack has been reset.
    """
    if request.cracked is not None:
        return request._replace(crack_mm="unknown") if request.crack_mm is None else request
    seen = evidence.confirmed or any(evidence.alarming) or evidence.cracked[-1:] == (True,)
    withdrawn = request.crack_mm == 0 and not _find(standing, "crack", path, evidence.site)
    cracked = bool(request.size_mm) or (seen and not withdrawn)
    if request.crack_mm is None:
        return request._replace(cracked=cracked, crack_mm="unknown" if cracked else 0.0)
    return request._replace(cracked=cracked)


def after_baseline(evidence: Evidence, request: BaselineRequest) -> Evidence:
    """The evidence of a path whose new baseline was taken as this settled request says."""
    cracked = bool(request.cracked)
    unsized_mm = evidence.size_mm if cracked and request.size_mm is None else 0.0
    size_mm, site = request.size_mm or unsized_mm, evidence.site if cracked else None
    return Evidence(faults=evidence.faults, confirmed=cracked, size_mm=size_mm, unsized_mm=unsized_mm, site=site)


def apply_rules(
    rules: Rules, evidence: Mapping[str, Evidence], standing: frozenset[Subject], verdicts: Sequence[Verdict]
) -> tuple[dict[str, Evidence], frozenset[Subject], list[AlarmEvent]]:
    """Each path's evidence with one inspection's verdicts, the alarms that then stand, and how they have changed."""
    after, events, quiet = dict(evidence), [], _quiet(rules)
    for verdict in verdicts:
        before = after.get(verdict.path) or Evidence()
        if verdict.state == "healthy" and not standing and before == quiet:
            continue
        before = _shared(_following(before, verdict, standing, verdicts), verdict, evidence.values())
        sized = before.site is not None and any(each.site == before.site and each.size_mm for each in verdicts)
        after[verdict.path] = now = _with_verdict(before, verdict, rules, sized)
        if not (now.confirmed or standing or verdict.faulty):
            continue
        for event in filter(None, (check(rules, now, verdict, standing) for check in (_crack, _stop, _sensor))):
            events.append(event)
            standing ^= {event.subject}
    return after, standing, events


@cache
def _quiet(rules: Rules) -> Evidence:
    """The evidence of a path that has long been healthy, as it is for most of a test."""
    calls = (False,) * rules.of
    return Evidence(calls, calls, calls, (False,) * max(rules.sensor_faults, _SOUND_INSPECTIONS))


def _following(
    evidence: Evidence, verdict: Verdict, standing: frozenset[Subject], verdicts: Sequence[Verdict]
) -> Evidence:
    """The evidence, turned to the crack that this verdict tells of.

    An alarmed site that no path reports any more was this same crack, placed differently. One that another path still
    reports makes this a second crack, which has to be confirmed by itself.
    """
    if verdict.site in (None, evidence.site):
        return evidence
    if evidence.site is None or not any(each.kind == "crack" and each.site == evidence.site for each in standing):
        return replace(evidence, site=verdict.site)
    return (
        replace(evidence, site=verdict.site, alarming=())
        if any(each.site == evidence.site for each in verdicts)
        else evidence
    )


def _shared(evidence: Evidence, verdict: Verdict, every_path: Iterable[Evidence]) -> Evidence:
    """The evidence with what other paths know of this verdict's crack, which may have just grown into its view.

    The count of a path that was last at fault is stale, and gives way to any other's.
    """
    if verdict.site is None or not (same := [each for each in every_path if each.site == verdict.site]):
        return evidence
    current = [each for each in (evidence, *same) if not any(each.faults[-1:])] or [evidence]
    past_stop = max((each.past_stop for each in current), key=sum)
    return replace(evidence, confirmed=any(each.confirmed for each in (evidence, *same)), past_stop=past_stop)


def _with_verdict(evidence: Evidence, verdict: Verdict, rules: Rules, sized: bool) -> Evidence:
    """A fault neither counts for a crack nor resets the count.

    But a crack that lets no wave through is a long one, unless another path has `sized` it at this inspection.
    """
    faults = (*evidence.faults, verdict.faulty)[-max(rules.sensor_faults, _SOUND_INSPECTIONS) :]
    if verdict.state not in ("healthy", "cracked"):
        cut = evidence.confirmed and verdict.fault in _NO_WAVE and not sized
        return replace(evidence, faults=faults, past_stop=(*evidence.past_stop, *[True] * cut)[-rules.of :])
    cracked, size_mm = verdict.state == "cracked", evidence.size_mm
    if cracked:
        size_mm = evidence.unsized_mm + (verdict.interval_mm[0] or 0.0) if verdict.size_mm is None else verdict.size_mm
    reached = cracked and rules.stop_mm is not None and (verdict.at_least or size_mm >= rules.stop_mm)
    alarming = (*evidence.alarming, verdict.alarming)[-rules.of :]
    return Evidence(
        (*evidence.cracked, cracked)[-rules.of :],
        alarming,
        (*evidence.past_stop, reached)[-rules.of :],
        faults,
        evidence.confirmed or sum(alarming) >= rules.confirm,
        size_mm,
        evidence.unsized_mm,
        evidence.site,
    )


def _crack(rules: Rules, evidence: Evidence, verdict: Verdict, standing: frozenset[Subject]) -> AlarmEvent | None:
    count = sum(evidence.alarming)
    if not verdict.alarming or count < rules.confirm or _find(standing, "crack", verdict.path, evidence.site):
        return None
    place = f"at {verdict.site}" if verdict.site else f"on {verdict.path}"
    seen = f"seen in {count} of the last {len(evidence.alarming)} inspections"
    text = f"Crack {place}, {_size(verdict)}, {seen}: {verdict.reason}"
    return AlarmEvent("raised", Subject("crack", verdict.path, evidence.site), text)


def _stop(rules: Rules, evidence: Evidence, verdict: Verdict, standing: frozenset[Subject]) -> AlarmEvent | None:
    met = evidence.confirmed and sum(evidence.past_stop) >= rules.stop_confirm and evidence.past_stop[-1]
    if rules.stop_mm is None or not met or any(each.kind == "stop" for each in standing):
        return None
    if verdict.fault in _NO_WAVE:
        why = f"{verdict.path} has lost its arrival"
    else:
        why = f"{verdict.site or verdict.path} has a crack {_size(verdict)}"
    text = f"Stop requested: {why}, and the stop is armed at {rules.stop_mm:g} mm"
    return AlarmEvent("raised", Subject("stop", verdict.path, evidence.site), text)


def _sensor(rules: Rules, evidence: Evidence, verdict: Verdict, standing: frozenset[Subject]) -> AlarmEvent | None:
    """Between `sensor_faults` faults and none, an alarm stays as it is. One failed disc is one alarm."""
    faults, own = sum(evidence.faults), [each for each in standing if each[:2] == ("sensor", verdict.path)]
    if own:
        return None if faults else AlarmEvent("cleared", own[0])
    if faults < rules.sensor_faults or not verdict.faulty or _find(standing, "sensor", verdict.path, verdict.disc):
        return None
    text = f"Path {verdict.path} cannot be judged: {verdict.reason}"
    return AlarmEvent("raised", Subject("sensor", verdict.path, verdict.disc), text)


def _find(standing: Iterable[Subject], kind: str, path: str, site: str | None) -> bool:
    return any(each.kind == kind and _concerns(each, path, site) for each in standing)


def _concerns(alarm: Subject, path: str, site: str | None) -> bool:
    return alarm.site == site if alarm.site and site else alarm.path == path


def _size(verdict: Verdict) -> str:
    if verdict.is_lower_bound:
        return f"{verdict.size_text} {verdict.measure.adjective}"
    if verdict.size_mm is None:
        return "of unknown size"
    return f"about {verdict.size_mm:.1f} mm {verdict.measure.adjective}"
