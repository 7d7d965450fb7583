"""The three parts of MMD-DANN (Wang et al. 2023, section 2.1). The layer sizes are ours."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from edge.diagnosis.lamb.change import POINTS
from edge.diagnosis.lamb.inputs import MOST_LOG_ODDS, TRACKED_CHANNELS

_WIDTH, _TRACKED_WIDTH = 24, 40
_MOST_CORRECTION = 4.0  # of the estimate's log odds; less than their range, so that a plain crack is never healthy
# With the trail it knows more than the estimate, whose log odds then count for this share, and has more say
_TRACKED_SHARE, _TRACKED_CORRECTION = 0.5, 9.0
_MOST_LOG_RATIO = 1.0


class _Extractor(nn.Sequential):
    """Blocks of Conv1d, BatchNorm1d and ReLU, then Flatten."""

    def forward(self, inputs: Tensor) -> Tensor:
        if not self.training:
            return super().forward(inputs)
        # The same sums on images one row high, channels last: PyTorch's CPU kernels do those in half the time.
        values, layers = inputs.unsqueeze(2).contiguous(memory_format=torch.channels_last), list(self)
        for conv, norm in zip(layers[0:-1:3], layers[1::3], strict=True):
            values = functional.conv2d(values, conv.weight.unsqueeze(2), None, (1, *conv.stride), (0, *conv.padding))
            values = functional.batch_norm(values, norm.running_mean, norm.running_var, norm.weight, norm.bias, True)
            values = values.relu_()
        return values.flatten(1)


class Detector(nn.Module):
    """Extractor and predictor: (n, channels, points) to a crack's logit, (n, 1).

    Referred inputs end with the estimate's log odds, which the predictor corrects. Raw ones have no such start.
    Tracked ones give three more outputs: the 5, 50 and 95 % points of the log of the true length over the estimate.
    """

    def __init__(self, channels: int, points: int) -> None:
        super().__init__()
        self.referred, self.tracked = points == POINTS, channels == TRACKED_CHANNELS
        width = _TRACKED_WIDTH if self.tracked else _WIDTH
        # Raw windows carry the carrier, and need wide first strides to get to as few features as envelopes give.
        layers = [(3, 2), (3, 2), (3, 1)] if self.referred else [(33, 8), (7, 4), (3, 2)]
        self.extractor = _Extractor()
        for kernel, stride in layers:
            self.extractor.extend(
                [
                    nn.Conv1d(channels, width, kernel, stride, kernel // 2, bias=False),
                    nn.BatchNorm1d(width),
                    nn.ReLU(),
                ]
            )
            channels, points = width, (points - 1) // stride + 1
        self.extractor.append(nn.Flatten())
        self.features = channels * points
        self.hidden = nn.Sequential(
            nn.Linear(self.features, 2 * width), nn.ReLU(), nn.Linear(2 * width, width), nn.ReLU()
        )
        self.last = nn.Linear(width, 4 if self.tracked else 1)
        self.threshold = 0.0

    def predict(self, hidden: Tensor, inputs: Tensor) -> Tensor:
        logits = self.last(hidden)
        if self.tracked:
            start = _TRACKED_SHARE * MOST_LOG_ODDS * inputs[:, -1, :1] - self.threshold
            correction = _TRACKED_CORRECTION * torch.tanh(logits[:, :1] / _TRACKED_CORRECTION)
            return torch.cat([start + correction, _MOST_LOG_RATIO * torch.tanh(logits[:, 1:] / 4)], dim=1)
        if self.referred:
            logits = MOST_LOG_ODDS * inputs[:, -1, :1] + _MOST_CORRECTION * torch.tanh(logits / 3)
        return logits - self.threshold

    def forward(self, inputs: Tensor) -> Tensor:
        return self.predict(self.hidden(self.extractor(inputs)), inputs)

    def logits(self, inputs: NDArray[np.float32]) -> NDArray[np.float32]:
        return self.outputs(inputs)[:, 0]

    def outputs(self, inputs: NDArray[np.float32]) -> NDArray[np.float32]:
        """As the exported network would give them, for any number of inputs."""
        was_training = self.training
        self.eval()
        with torch.no_grad():
            result = torch.cat([self(part) for part in torch.from_numpy(inputs).split(1024)])
        self.train(was_training)
        return result.numpy()


class _Reversal(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, features: Tensor, strength: float) -> Tensor:
        context.strength = strength
        return features.view_as(features)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return -context.strength * gradient, None


class DomainHead(nn.Module):
    """Tells source from target, behind a layer that reverses and scales the gradient."""

    def __init__(self, features: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(features, 64), nn.ReLU(), nn.Linear(64, 2))

    def forward(self, features: Tensor, strength: float) -> Tensor:
        return self.layers(_Reversal.apply(features, strength))
