"""The three parts of MMD-DANN (Wang et al. 2023, section 2.1). The layer sizes are ours."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

_WIDTH = 48
_MM = 4.0  # lengths leave the last layer in units of this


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
    """Extractor and predictor: (n, channels, points) to a crack's logit and three quantiles of its length in mm."""

    def __init__(self, channels: int, points: int) -> None:
        super().__init__()
        # Raw windows carry the carrier, and need wide first strides to get to as few features as envelopes give.
        layers = [(3, 2), (3, 2), (3, 1)] if points < 100 else [(33, 8), (7, 4), (3, 2)]
        self.extractor = _Extractor()
        for kernel, stride in layers:
            self.extractor.extend(
                [
                    nn.Conv1d(channels, _WIDTH, kernel, stride, kernel // 2, bias=False),
                    nn.BatchNorm1d(_WIDTH),
                    nn.ReLU(),
                ]
            )
            channels, points = _WIDTH, (points - 1) // stride + 1
        self.extractor.append(nn.Flatten())
        self.features = channels * points
        self.hidden = nn.Sequential(nn.Linear(self.features, 96), nn.ReLU(), nn.Linear(96, 48), nn.ReLU())
        self.last = nn.Linear(48, 4)
        self.register_buffer("units", torch.tensor([1.0, _MM, _MM, _MM]))

    def predict(self, hidden: Tensor) -> Tensor:
        return self.last(hidden) * self.units

    def forward(self, inputs: Tensor) -> Tensor:
        return self.predict(self.hidden(self.extractor(inputs)))

    def outputs(self, inputs: Tensor) -> Tensor:
        """Outputs as the exported network would give them, for any number of inputs."""
        was_training = self.training
        self.eval()
        with torch.no_grad():
            result = torch.cat([self(part) for part in inputs.split(1024)])
        self.train(was_training)
        return result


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
