"""What held-out simulated builds decide: thresholds, the width of the interval, and whether a model may ship."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from edge.diagnosis.lamb.card import Card, Inputs, Thresholds
from training.detector.samples import Samples

_STEADY_CALLED, _ALARMING = 0.002, 0.0003  # the shares of healthy inspections that are allowed
_LEAST_ALARM, _MOST = 0.95, 0.97  # the harshest simulated tests would ask for more, and delay every alarm
# A network that sees the trail knows more than the estimate, which then only rules out the hopeless. Its probabilities
# are also true enough to doubt by, and to raise an alarm on sooner.
_TRACKED = Thresholds(
    alarm=0.88, doubt=0.06, overrule=0.65, drifted_alarm_mm=2.0, drifted_log_odds=-6, alarm_log_odds=-6
)
_PLAIN_CRACK_MM = 4.0
_LEAST_DETECTED, _MOST_FLAGGED = 0.9, 0.05
_LEAST_INTERVAL_SCALE = 1.0  # our own solver cannot show how far another's cracks will differ
GROUP_TITLES = {
    "simulated_healthy": "Healthy inspections, with drift or without",
    "simulated_cracks_from_1_mm": "Cracks from 1 mm, corner cracks and drifting paths included",
    "simulated_plain_cracks": f"Cracks from {_PLAIN_CRACK_MM:g} mm on steady paths",
    "target_baselines": "Your own baselines, which are healthy",
}

Logits = NDArray[np.float32]


def choose_thresholds(inputs: Inputs, held_out: Samples, logits: Logits, drifting_called: float) -> Thresholds:
    """The lowest probabilities at which healthy paths are seldom called, and as good as never count for an alarm.

    `drifting_called` is the share of drifting paths' healthy inspections that may be called.
    """
    probability, healthy = expit(logits.astype(float)), held_out.crack_mm == 0
    alarming = probability * ~(held_out.length_mm[:, 0] < Thresholds().alarm_mm)
    crack, alarm = 0.5, _LEAST_ALARM
    for drifting, share in ((False, _STEADY_CALLED), (True, drifting_called)):
        if (rows := healthy & (held_out.drifting == drifting)).any():
            crack = max(crack, float(np.quantile(probability[rows], 1 - share)))
            alarm = max(alarm, crack, float(np.quantile(alarming[rows], 1 - _ALARMING)))
    if inputs == "tracked":
        return _TRACKED.model_copy(update={"crack": round(min(crack, _TRACKED.alarm), 4)})
    return Thresholds(crack=round(min(crack, _MOST), 4), alarm=round(min(alarm, _MOST), 4))


def centred(thresholds: Thresholds) -> Thresholds:
    """The same decisions, for a network whose logits are shifted so that `crack` is a half."""
    shifted = {
        name: round(float(expit(logit(getattr(thresholds, name)) - logit(thresholds.crack))), 4)
        for name in ("crack", "alarm", "doubt", "overrule")
    }
    return thresholds.model_copy(update=shifted)


def interval_scale(length_mm: NDArray[np.float64], true_mm: NDArray[np.float64]) -> float:
    """The factor on these intervals' two sides with which they hold 90 % of such lengths (split conformal)."""
    middle, low, high = length_mm.T
    needed = np.maximum((middle - true_mm) / (middle - low + 0.01), (true_mm - middle) / (high - middle + 0.01))
    return round(float(np.quantile(needed, min(0.9 * (1 + 1 / len(needed)), 1), method="higher")), 2)


def choose_interval_scale(held_out: Samples, called: NDArray[np.bool_]) -> float:
    rows = (
        called & (held_out.crack_mm > 0) & ~held_out.drifting & ~held_out.corner & ~np.isnan(held_out.length_mm[:, 2])
    )
    if not rows.any():
        return 1.0
    return max(interval_scale(held_out.length_mm[rows], held_out.crack_mm[rows]), _LEAST_INTERVAL_SCALE)


def scores(card: Card, held_out: Samples, called: NDArray[np.bool_], baselines: NDArray[np.bool_]) -> dict[str, Any]:
    """For each group, how many were called cracked and how many there are; and what is seen at each site."""
    crack_mm, steady = held_out.crack_mm, ~held_out.drifting
    groups = {
        "simulated_healthy": called[crack_mm == 0],
        "simulated_cracks_from_1_mm": called[crack_mm >= 1],
        "simulated_plain_cracks": called[(crack_mm >= _PLAIN_CRACK_MM) & steady],
        "target_baselines": baselines,
    }
    smallest_mm = {}
    for number, site in enumerate(card.drawing.sites):
        rows = (held_out.site == number) & steady & held_out.plain & ~held_out.corner & (crack_mm > 0)
        smallest_mm[site.name] = _smallest_called_mm(crack_mm[rows], called[rows])
    counts = {name: [int(calls.sum()), len(calls)] for name, calls in groups.items()}
    return {"called_cracked_of_all": counts, "smallest_called_mm": smallest_mm}


def objections(counts: dict[str, list[int]]) -> list[str]:
    """Why a model with these scores must not watch a rig."""
    found = []
    seen, cracks = counts["simulated_plain_cracks"]
    if seen < _LEAST_DETECTED * cracks or not cracks:
        found.append(f"it calls only {seen} of {cracks} simulated cracks of {_PLAIN_CRACK_MM:g} mm and more")
    flagged, healthy = counts["simulated_healthy"]
    if flagged > _MOST_FLAGGED * healthy:
        found.append(f"it flags {flagged} of {healthy} healthy simulated inspections")
    flagged, baselines = counts["target_baselines"]
    if flagged > 0.01 * baselines:
        found.append(f"it flags {flagged} of the target's {baselines} baseline captures, which are known to be healthy")
    return found


def _smallest_called_mm(crack_mm: NDArray[np.float64], called: NDArray[np.bool_]) -> float | None:
    """The shortest length, in half millimetres, from which nine in ten of the cracks a little longer are called."""
    for length_mm in np.arange(0.5, 20, 0.5).tolist():
        near = called[(crack_mm >= length_mm) & (crack_mm < length_mm + max(length_mm / 2, 0.5))]
        if len(near) and near.mean() >= _LEAST_DETECTED:
            return length_mm
    return None
