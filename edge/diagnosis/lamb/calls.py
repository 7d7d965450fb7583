"""From one inspection's findings, and the network's outputs, to a verdict for each path."""

import math
from collections.abc import Sequence

from edge.diagnosis.lamb.bounds import bounded, overruled
from edge.diagnosis.lamb.candidates import Candidate
from edge.diagnosis.lamb.card import Card, Thresholds
from edge.diagnosis.lamb.drift import Step
from edge.diagnosis.lamb.findings import InspectionFindings
from edge.diagnosis.lamb.sizing import crack_length, revised
from edge.diagnosis.lamb.table import SiteTable
from edge.diagnosis.verdict import Verdict, fault
from firmware_bridge.synthetic.drawing import DrawnPath

_SEEING_SHARE = 0.3  # a path reports a crack that shades it by this share of what the best path loses
_FALLEN = 0.15  # a path that has lost this much from its strongest bears out that its disc is failing
_UNHEALTHY_LOSS = 0.3  # twice the most that drift has taken from a measured packet
_TOLD_APART = 0.03  # a reason gives a second change only if it differs by this much
_DISC_FAULTS = ("gain", "no_arrival", "dead_sensor")


def path_verdicts(
    card: Card,
    tables: Sequence[SiteTable],
    findings: InspectionFindings,
    outputs: Sequence[Sequence[float]],
    amplitudes: list[float],
    falls: list[float],
) -> list[Verdict]:
    """A verdict for each path, from the network's `outputs` for each candidate.

    `amplitudes` are each path's change from its baseline, and `falls` its loss from its strongest.
    """
    thresholds = card.thresholds
    failed = [gain < -thresholds.disc_loss for gain in findings.gains]
    probabilities = [
        bounded(card, findings, amplitudes, candidate, 1 / (1 + math.exp(min(-logit, 60.0))))
        for candidate, (logit, *_) in zip(findings.candidates, outputs, strict=True)
    ]
    if any(findings.faults):
        findings = overruled(findings, probabilities, thresholds.overrule)
    sound = [not (found or lost) for found, lost in zip(findings.faults, failed, strict=True)]
    cracks = [
        (revised(findings, candidate, output[1:]), probability)
        for candidate, probability, output in zip(findings.candidates, probabilities, outputs, strict=True)
        if probability >= thresholds.crack or candidate.remembered.declared
    ]
    reported = _reporting(cracks, sound, findings) if cracks else {}
    verdicts = []
    for path, amplitude in enumerate(amplitudes):
        change = f"direct packet {math.expm1(amplitude):+z.0%} from the baseline"
        if path in reported:
            candidate, probability = reported[path]
            fall = findings.steps[candidate.best_path].unfollowed.real
            if abs(fall - amplitude) > _TOLD_APART:
                where = "" if path == candidate.best_path else " on the path that sees the crack best,"
                change += f", and {math.expm1(fall):+z.0%}{where} once drift is allowed for"
            verdict = _cracked(card, tables, findings, candidate, probability, change, amplitude, falls)
            if failed[path]:
                reason = f"crack or sensor: {verdict.reason}, and the whole record has weakened too"
                verdict = verdict._replace(reason=reason, sensor_suspect=True)
        elif found := findings.faults[path]:
            verdict = found._replace(log_amplitude=amplitude)
        elif failed[path]:
            reason = (
                f"{change}; the whole record has weakened, as no crack makes it: check the discs' bond and the gain"
            )
            verdict = fault("gain", reason)._replace(log_amplitude=amplitude)
        elif not cracks and _has_fallen(card, findings.steps[path], amplitude):
            reason = f"{change}, a fall that is neither like a crack's nor like a disc's: look at both"
            verdict = fault("unexplained", reason)._replace(log_amplitude=amplitude)
        else:
            seen = [(each, p) for each, p in zip(findings.candidates, probabilities, strict=True) if _sees(each, path)]
            verdict = _uncalled(thresholds, seen, change, bool(cracks))._replace(log_amplitude=amplitude)
        verdicts.append(verdict)
    return verdicts


def blame_discs(pairs: Sequence[DrawnPath], verdicts: Sequence[Verdict], gain_losses: Sequence[float]) -> list[Verdict]:
    """Name the disc that all of some failing paths share. `gain_losses` are from each one's highest gain."""
    weak = [verdict.fault in _DISC_FAULTS or verdict.sensor_suspect for verdict in verdicts]
    failing = [is_weak or loss > _FALLEN for is_weak, loss in zip(weak, gain_losses, strict=True)]
    blamed = []
    for pair, verdict, is_weak in zip(pairs, verdicts, weak, strict=True):
        suspects = [
            disc for disc in pair if all(fails for other, fails in zip(pairs, failing, strict=True) if disc in other)
        ]
        if is_weak and len(suspects) == 1 and sum(suspects[0] in other for other in pairs) > 1:
            [disc] = suspects
            verdict = verdict._replace(disc=disc, reason=f"{verdict.reason}; every path through disc {disc} shows it")
        blamed.append(verdict)
    return blamed


def _uncalled(thresholds: Thresholds, seen: list[tuple[Candidate, float]], change: str, explained: bool) -> Verdict:
    """A path with no crack call is healthy, unless a crack too long to ignore is still likely enough."""
    doubted_mm = max((each.length.size for each, probability in seen if probability > thresholds.doubt), default=0)
    if doubted_mm >= thresholds.doubt_mm and not explained:
        return fault("unexplained", f"{change}; the change could be drift, or a crack of about {doubted_mm:.0f} mm")
    return Verdict("", "", None, "healthy", change, max((probability for _, probability in seen), default=0.0))


def _has_fallen(card: Card, step: Step, amplitude: float) -> bool:
    """Whether the packet is further below the baseline, or below what its drift leaves, than a healthy one can be."""
    if step.shaded and amplitude < step.unfollowed.real / 2 and not card.allowances.sketch:
        return True
    return min(amplitude, step.unfollowed.real + step.change.reverted * max(step.drift.gain, 0.0)) < -_UNHEALTHY_LOSS


def _sees(candidate: Candidate, path: int) -> bool:
    return candidate.shading[path] > _SEEING_SHARE * max(candidate.shading)


def _reporting(
    cracks: list[tuple[Candidate, float]], sound: list[bool], findings: InspectionFindings
) -> dict[int, tuple[Candidate, float]]:
    """The crack that each path reports: each has the best path that is free, and the others go to the longest.

    A path with a failed disc reports one only if no sound path sees it.
    """
    cracks = sorted(cracks, key=lambda each: -each[0].length.size)
    seeing = []
    for candidate, _ in cracks:
        paths = [path for path, found in enumerate(findings.faults) if not found and _sees(candidate, path)]
        paths = [path for path in paths if sound[path]] or paths
        seeing.append(sorted(paths, key=candidate.shading.__getitem__, reverse=True))
    reported: dict[int, tuple[Candidate, float]] = {}
    for count in (1, len(sound)):
        for crack, paths in zip(cracks, seeing, strict=True):
            reported |= dict.fromkeys([path for path in paths if path not in reported][:count], crack)
    return reported


def _cracked(
    card: Card,
    tables: Sequence[SiteTable],
    findings: InspectionFindings,
    candidate: Candidate,
    probability: float,
    change: str,
    amplitude: float,
    falls: list[float],
) -> Verdict:
    site, thresholds = card.drawing.sites[candidate.site], card.thresholds
    length = crack_length(card.sizing, tables[candidate.site], findings, candidate)
    size_mm = candidate.length.size if length.crack_mm is None else length.crack_mm
    least_mm = thresholds.alarm_mm if falls[candidate.best_path] >= thresholds.alarm_fall else thresholds.hidden_mm
    least_mm = max(least_mm, thresholds.drifted_alarm_mm * findings.drifted(candidate))
    alarming = probability >= thresholds.alarm and size_mm >= least_mm
    reason = change
    if candidate.remembered.declared:
        reason, alarming = "cracked before this baseline; no growth seen since", False
    if candidate.rivals:
        reason += f"; the paths cannot tell {site.name} from {' or '.join(candidate.rivals)}"
    return Verdict(
        "",
        "",
        None,
        "cracked",
        reason,
        probability,
        *length,
        alarming,
        amplitude,
        site=site.name,
        site_mm=site.start_mm,
    )
