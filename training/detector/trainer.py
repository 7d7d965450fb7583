"""One trainer for MMD-DANN and the methods that it is compared with."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import torch
from torch import Tensor

from edge.diagnosis.lamb.card import Inputs
from training.detector.losses import (
    MANY_KERNELS,
    annealing,
    domain_loss,
    label_loss,
    length_loss,
    mmd,
    reversal_strength,
)
from training.detector.network import Detector, DomainHead
from training.detector.samples import Samples
from training.detector.wgan import translated

Adaptation = Literal["mmd-dann", "dann", "dan", "ddc", "wgan-gp", "cnn"]
_PARTNERS = 16
_AMPLE_TARGET = 256  # a smaller target is no distribution yet, and pulls on the features that much less
_LEAST_ALIGNED = 8
_MOST_GRADIENT = 2.0  # the adversarial game can otherwise run away
_REMATCH_STEPS = 500
_USUAL_MM = 2.5  # a crack of this length weighs 1


class _Terms(NamedTuple):
    adversarial: bool = False
    alpha: float = 0.0
    on_features: bool = False
    on_hidden: bool = False
    bandwidths: tuple[float, ...] = MANY_KERNELS


_TERMS: dict[Adaptation, _Terms] = {
    "mmd-dann": _Terms(adversarial=True, alpha=5.0, on_features=True),
    "dann": _Terms(adversarial=True),
    "dan": _Terms(alpha=0.5, on_features=True, on_hidden=True),
    "ddc": _Terms(alpha=0.25, on_hidden=True, bandwidths=(1.0,)),
    "wgan-gp": _Terms(),
    "cnn": _Terms(),
}


@dataclass(frozen=True, slots=True)
class Recipe:
    """`alpha` weighs MMD (None: the method's own) and `reversal` fixes lambda (None: the schedule).

    With `match_classes`, each target sample is aligned with a like source sample that the network puts in the same
    class. The target's mix of classes and of drift then does not matter, and no label of its own is needed.
    """

    method: Adaptation = "mmd-dann"
    steps: int = 2500
    batch: int = 256
    aligned_batch: int = 32
    learning_rate: float = 0.03
    weight_decay: float = 1e-3
    alpha: float | None = None
    reversal: float | None = None
    match_classes: bool = True
    healthy_weight: float = 1.0
    drifting_weight: float = 4.0  # times that, on a path that drifts: there a faint crack call is seldom right
    crack_weights: tuple[float, float] = (1.0, 1.0)  # there too, for the shortest cracks and for the longest
    length_weight: float = 3.0
    least_crack_mm: float = 0.8  # shorter cracks are left out of training: neither call is wrong for them
    least_corner_mm: float = 0.8


RECIPES: dict[Inputs, Recipe] = {
    "tracked": Recipe(
        steps=10_000, weight_decay=5e-4, drifting_weight=2.0, crack_weights=(0.2, 1.5), least_corner_mm=1.6
    ),
    "referred": Recipe(),
    "raw": Recipe(  # the paper's
        steps=2000,
        batch=64,
        aligned_batch=64,
        learning_rate=1e-3,
        match_classes=False,
        drifting_weight=1.0,
        least_crack_mm=0.0,
    ),
}


def train(
    source: Samples, target_inputs: np.ndarray, recipe: Recipe, seed: int, on_step: Callable[[], object] = lambda: None
) -> Detector:
    """Train on the labelled source and the unlabelled target. The same seed gives the same network."""
    torch.manual_seed(seed)
    least_mm = np.where(source.corner, recipe.least_corner_mm, recipe.least_crack_mm)
    decided = (source.crack_mm == 0) | (source.crack_mm >= least_mm)
    usable = torch.from_numpy(np.flatnonzero(decided))
    inputs, target = torch.from_numpy(source.inputs), torch.from_numpy(target_inputs)
    cracked = torch.from_numpy(source.crack_mm > 0).float()
    weights = torch.from_numpy(_weights(source, recipe)).float()
    log_ratios = torch.from_numpy(_log_ratios(source)).float()
    if recipe.method == "wgan-gp":
        inputs = translated(inputs, target, recipe.steps // 4)

    terms = _TERMS[recipe.method]
    alpha = terms.alpha if recipe.alpha is None else recipe.alpha
    trust = min(len(target) / _AMPLE_TARGET, 1.0)
    adapting = terms != _Terms()
    detector = Detector(*inputs.shape[1:])
    head = DomainHead(detector.features)
    parameters = [*detector.parameters(), *head.parameters()]
    optimiser = torch.optim.SGD(parameters, recipe.learning_rate, 0.9, weight_decay=recipe.weight_decay, fused=True)
    average = torch.optim.swa_utils.AveragedModel(detector, use_buffers=True)
    # The last `aligned` labelled samples are the ones that the target's are aligned with.
    labelled, aligned = recipe.batch, max(round(trust * recipe.aligned_batch), _LEAST_ALIGNED)
    for step in range(recipe.steps):
        progress = step / recipe.steps
        rows = usable[torch.randint(len(usable), (labelled,))]
        if adapting and recipe.match_classes:
            if step % min(_REMATCH_STEPS, max(recipe.steps // 4, 1)) == 0:
                pairs = _Pairs(detector, inputs, usable, target)
            rows[-aligned:], target_rows = pairs.draw(aligned)
        else:
            target_rows = torch.randint(len(target), (aligned * adapting,))
        batch = inputs.index_select(0, rows)
        features = detector.extractor(torch.cat([batch, target.index_select(0, target_rows)]))
        hidden = detector.hidden(features if terms.on_hidden else features[:labelled])
        outputs = detector.predict(hidden[:labelled], batch)
        loss = label_loss(outputs[:, 0], cracked[rows], weights[rows])
        if detector.tracked:
            loss = loss + recipe.length_weight * length_loss(outputs[:, 1:], log_ratios[rows])
        if terms.adversarial:
            strength = reversal_strength(progress) if recipe.reversal is None else recipe.reversal
            loss = loss + trust * domain_loss(head(features[-2 * aligned :], strength), aligned)
        for layer, wanted in ((features, terms.on_features), (hidden, terms.on_hidden)):
            if wanted:
                loss = loss + trust * alpha * mmd(layer[-2 * aligned : -aligned], layer[-aligned:], terms.bandwidths)

        optimiser.param_groups[0]["lr"] = recipe.learning_rate * annealing(progress)
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(parameters, _MOST_GRADIENT, foreach=True)
        optimiser.step()
        # The schedule ends at a sixth of its first rate, where the weights still jitter. Their mean does not.
        if (progress >= 0.8 and step % 10 == 0) or step == recipe.steps - 1:
            average.update_parameters(detector)
        on_step()
    return average.module.eval()


def _weights(source: Samples, recipe: Recipe) -> np.ndarray:
    healthy = recipe.healthy_weight * np.where(source.drifting, recipe.drifting_weight, 1)
    by_length = np.clip((source.crack_mm / _USUAL_MM) ** 2, *recipe.crack_weights)
    return np.where(source.crack_mm > 0, np.where(source.drifting, by_length, 1), healthy)


def _log_ratios(source: Samples) -> np.ndarray:
    """The log of each through crack's true length over its estimate; NaN for those too short to be called."""
    estimate_mm = source.evidence[:, 1]
    sized = (np.minimum(source.crack_mm, estimate_mm) >= 1) & ~source.corner
    return np.log(np.where(sized, source.crack_mm / estimate_mm, np.nan))


class _Pairs:
    """Target samples, each with the source samples most like it among those that the network puts in the same class."""

    def __init__(self, detector: Detector, source: Tensor, usable: Tensor, target: Tensor) -> None:
        candidates = usable[torch.randint(len(usable), (4096,))]
        self._target_rows = torch.randperm(len(target))[:1024]
        source, target = source[candidates], target[self._target_rows]
        distances = torch.cdist(target.flatten(1), source.flatten(1))
        cracked, called = (torch.from_numpy(detector.logits(inputs.numpy()) > 0) for inputs in (source, target))
        distances += distances.max() * (called[:, None] != cracked)
        self._nearest = candidates[distances.topk(_PARTNERS, largest=False).indices]

    def draw(self, count: int) -> tuple[Tensor, Tensor]:
        """Rows of the source, and the rows of the target that they partner."""
        drawn = torch.randint(len(self._nearest), (count,))
        return self._nearest[drawn, torch.randint(_PARTNERS, (count,))], self._target_rows[drawn]
