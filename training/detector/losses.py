"""The loss terms and schedules of Wang et al. 2023, and one for the length."""

import math

import torch
from torch import Tensor
from torch.nn import functional

MANY_KERNELS = (0.25, 0.5, 1.0, 2.0, 4.0)  # squared bandwidths, in mean squared distances
_LEVELS = torch.tensor([0.05, 0.5, 0.95])


def mmd(source: Tensor, target: Tensor, bandwidths: tuple[float, ...] = MANY_KERNELS) -> Tensor:
    """Squared maximum mean discrepancy under the mean of Gaussian kernels (equations 5 and 6).

    A sample's similarity to itself is left out. With it, small batches reward shrinking the features.
    """
    both = torch.cat([source, target])
    norms = both.square().sum(dim=1)
    distances = torch.addmm(norms[:, None] + norms, both, both.T, alpha=-2)
    scale = -1 / (distances.detach().mean() + 1e-12) / torch.tensor(bandwidths)
    kernel = torch.exp(distances * scale[:, None, None]).mean(dim=0)
    m, n = len(source), len(target)
    weights = torch.full((m + n, m + n), -1 / (m * n))
    weights[:m, :m], weights[m:, m:] = 1 / (m * (m - 1)), 1 / (n * (n - 1))
    return (kernel * weights.fill_diagonal_(0)).sum()


def label_loss(logits: Tensor, cracked: Tensor, weights: Tensor) -> Tensor:
    """Cross-entropy (equation 1), with a weight for each sample."""
    return functional.binary_cross_entropy_with_logits(logits, cracked, weights)


def length_loss(quantiles: Tensor, log_ratios: Tensor) -> Tensor:
    """The pinball loss of the 5, 50 and 95 % points. A row whose ratio is NaN adds nothing."""
    errors = (log_ratios.nan_to_num()[:, None] - quantiles) * log_ratios.isfinite()[:, None]
    return torch.maximum(_LEVELS * errors, (_LEVELS - 1) * errors).sum(dim=1).mean()


def domain_loss(logits: Tensor, sources: int) -> Tensor:
    """Equation 2, for a batch whose first `sources` rows are from the source."""
    return functional.cross_entropy(logits, (torch.arange(len(logits)) >= sources).long())


def reversal_strength(progress: float) -> float:
    return 2 / (1 + math.exp(-10 * progress)) - 1


def annealing(progress: float) -> float:
    return (1 + 10 * progress) ** -0.75
