"""skada's DANN and DAN on our network, with our label loss, optimiser, annealing, clipping and number of steps."""

import warnings

import numpy as np
import torch
from skada.deep import DAN, DANN
from skorch.callbacks import Callback, GradientNormClipping

from training.detector.losses import annealing, label_loss
from training.detector.network import Detector, DomainHead


class _Network(Detector):
    def forward(self, inputs, sample_weight=None):
        return super().forward(inputs)


class _Head(DomainHead):
    """skada's own head takes the softmax of a single output, which is always 1."""

    def forward(self, features):
        return super().forward(features, 1.0).softmax(dim=1)[:, 1].nan_to_num(0.5)


class _LabelLoss(torch.nn.Module):
    """skada carries one label a row, so that is the length, negative where it is not to be learnt."""

    def __init__(self, healthy_weight):
        super().__init__()
        self.healthy_weight = healthy_weight

    def forward(self, outputs, label):
        return label_loss(outputs, (label != 0).float(), label.clamp(0, 14), self.healthy_weight)


class _Schedule(Callback):
    def __init__(self, recipe):
        self.recipe, self.step = recipe, 0

    def on_batch_end(self, net, **_):
        self.step += 1
        net.optimizer_.param_groups[0]["lr"] = self.recipe.learning_rate * annealing(self.step / self.recipe.steps)
        if self.step == self.recipe.steps:
            raise KeyboardInterrupt  # skorch's way to stop


def train_skada(source, target_inputs, recipe, seed):
    """`recipe.method` is dann or dan, and `recipe.alpha` is skada's `reg`, the weight of its adaptation loss."""
    torch.manual_seed(seed)
    source = source.take((source.crack_mm == 0) | (source.crack_mm >= recipe.least_crack_mm))
    labels = np.where(source.sized, source.crack_mm, -source.crack_mm)
    network = _Network(*source.inputs.shape[1:])
    settings = {
        "layer_name": "extractor",
        "reg": recipe.alpha,
        "base_criterion": _LabelLoss(recipe.healthy_weight),
        "batch_size": recipe.batch,
        "max_epochs": recipe.steps,
        "lr": recipe.learning_rate,
        "optimizer__momentum": 0.9,
        "optimizer__weight_decay": recipe.weight_decay,
        "optimizer__fused": True,
        "callbacks": [_Schedule(recipe), GradientNormClipping(2.0)],
        "train_split": None,
        "verbose": 0,
    }
    if recipe.method == "dann":
        net = DANN(network, domain_classifier=_Head(network.features), **settings)
    else:
        net = DAN(network, **settings)
    with warnings.catch_warnings(action="ignore"):
        net.fit(
            np.concatenate([source.inputs, target_inputs]),
            np.concatenate([labels, np.zeros(len(target_inputs), np.float32)]),
            sample_domain=np.repeat([1, -1], [len(labels), len(target_inputs)]),
        )
    return net.module_.base_module_.eval()
