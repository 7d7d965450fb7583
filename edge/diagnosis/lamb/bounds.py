"""Where the network and the estimate disagree: how far each has its way."""

import math

from edge.diagnosis.lamb.candidates import SURE_LOG_ODDS, Candidate
from edge.diagnosis.lamb.card import Card
from edge.diagnosis.lamb.findings import InspectionFindings

_GROWING_LEGS = 3  # a touch makes one leg of a trail, and a crack one for each quarter of a millimetre
_SHORT_OF_ALARM = 0.01
# Training weighs a false call above a miss. For a crack this long that is wrong, so it is called sooner.
_LONG_MM, _LIKELY = 2.5, 0.25
_BESIDE_A_FAILED_DISC = 3.0  # the least log odds for an alarm; the disc raises one of its own


def bounded(
    card: Card, findings: InspectionFindings, amplitudes: list[float], candidate: Candidate, probability: float
) -> float:
    """The network's probability, within what the estimate allows. It may say anything of an unusual change.

    So it cannot dismiss a sure crack or a long and likely one, nor keep the alarm from one that has plainly cast a deep
    shadow. Nor can it call a crack on a path whose shape has drifted, or raise an alarm, against the estimate.
    """
    path, thresholds = candidate.best_path, card.thresholds
    step, log_odds = findings.steps[path], candidate.remembered.log_odds - math.log(card.allowances.trust)
    if (
        step.shaded
        and amplitudes[path] < -thresholds.disc_loss
        and _is_plain_shadow(card, findings, candidate, log_odds)
    ):
        return max(probability, thresholds.alarm)
    if candidate.remembered.log_odds >= SURE_LOG_ODDS:
        return max(probability, thresholds.crack)
    if card.inputs == "tracked" and probability > _LIKELY and candidate.length.size >= _LONG_MM:
        probability = max(probability, thresholds.crack)
    reshaped = any(step.drift.reference.from_baseline) or findings.regimes[path].bedding_in > 0.5
    if reshaped and log_odds < thresholds.drifted_log_odds:
        return min(probability, thresholds.crack * math.exp(log_odds - thresholds.drifted_log_odds))
    failed = findings.gains[path] < -thresholds.disc_loss
    if log_odds < thresholds.alarm_log_odds or (failed and log_odds < _BESIDE_A_FAILED_DISC):
        return min(probability, thresholds.alarm - _SHORT_OF_ALARM)
    return probability


def _is_plain_shadow(card: Card, findings: InspectionFindings, candidate: Candidate, log_odds: float) -> bool:
    """Whether a deep shadow can only be this crack's. Without a trail to tell, any is taken to be.

    One that came step by step must be sure. One that came at once must be on the direct packet alone.
    """
    path = candidate.best_path
    if len(findings.trails[path].legs) > _GROWING_LEGS:
        return log_odds >= SURE_LOG_ODDS
    cast = findings.steps[path].alone and candidate.expected[0] < -card.thresholds.disc_loss / 2
    return len(findings.candidates) == 1 and (card.inputs != "tracked" or (cast and not findings.faults[path]))


def overruled(findings: InspectionFindings, probabilities: list[float], least: float) -> InspectionFindings:
    """The findings without the faults that a crack accounts for, as the network is sure of it."""
    sure = (each for each, probability in zip(findings.candidates, probabilities, strict=True) if probability > least)
    cleared = {each.best_path for each in sure if findings.is_disputable(each)}
    return findings._replace(faults=[None if path in cleared else found for path, found in enumerate(findings.faults)])
