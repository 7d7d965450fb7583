import numpy as np
import pytest
import torch
from scipy.spatial.distance import cdist

from training.detector.losses import MANY_KERNELS, annealing, domain_loss, label_loss, mmd, reversal_strength
from training.detector.network import Detector, DomainHead


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_mmd_is_the_unbiased_estimate_under_the_mean_of_the_kernels():
    source, target = torch.randn(30, 5), torch.randn(20, 5) + 1
    both = torch.cat([source, target]).numpy()
    distances = cdist(both, both, "sqeuclidean")
    kernel = np.mean([np.exp(-distances / (width * distances.mean())) for width in MANY_KERNELS], axis=0)
    within = (kernel[:30, :30].sum() - 30) / (30 * 29) + (kernel[30:, 30:].sum() - 20) / (20 * 19)
    assert mmd(source, target).item() == pytest.approx(within - 2 * kernel[:30, 30:].mean(), abs=1e-5)


@pytest.mark.parametrize("term", ["label", "domain", "mmd"])
def test_each_loss_term_moves_the_extractor(term):
    detector, inputs = Detector(16, 12), torch.cat([torch.randn(8, 16, 12), torch.randn(8, 16, 12) + 1])
    features = detector.extractor(inputs)
    loss = {
        "label": lambda: label_loss(detector.predict(detector.hidden(features), inputs)[:, 0], *torch.ones(2, 16)),
        "domain": lambda: domain_loss(DomainHead(detector.features)(features, 1.0), 8),
        "mmd": lambda: mmd(features[:8], features[8:]),
    }[term]()
    loss.backward()
    assert detector.extractor[0].weight.grad.abs().max() > 1e-5


def test_the_domain_heads_gradient_is_reversed_and_scaled():
    head, features = DomainHead(6), torch.randn(4, 6, requires_grad=True)
    [through], [plain] = (
        torch.autograd.grad(out.sum(), features) for out in (head(features, 0.3), head.layers(features))
    )
    assert torch.allclose(through, -0.3 * plain)


def test_the_schedules_are_the_papers():
    assert [reversal_strength(p) for p in (0, 0.1, 1)] == pytest.approx([0, 0.4621, 0.9999], abs=1e-4)
    assert [annealing(p) for p in (0, 0.1, 1)] == pytest.approx([1, 0.5946, 0.1656], abs=1e-4)
