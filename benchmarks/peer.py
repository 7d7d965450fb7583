"""The peer for inference: the same preparation, likelihood and network, written plainly with SciPy and eager PyTorch.

It shares crackwatch's following of drift, tables, signatures, search and input scaling, and leaves out the quality
checks and the verdict, all in its favour.
"""

from unittest.mock import patch

import numpy as np
import onnx
import torch
from scipy import signal, stats

from edge.diagnosis.lamb import likelihood
from edge.diagnosis.lamb.bundle import NETWORK_FILE
from edge.diagnosis.lamb.drift import start_drift
from edge.diagnosis.lamb.findings import Estimator
from edge.diagnosis.lamb.inputs import tracked_inputs
from edge.diagnosis.lamb.observation import Observation
from edge.diagnosis.lamb.signature import SEEN_TERMS
from edge.diagnosis.lamb.table import SIGNATURE
from edge.diagnosis.lamb.trail import Trail
from training.detector.network import Detector


def eager_network(bundle):
    """The bundle's network as PyTorch modules. The export folded batch normalisation into the convolutions."""
    graph = onnx.load(bundle.folder / NETWORK_FILE).graph
    values = {each.name: torch.tensor(onnx.numpy_helper.to_array(each)) for each in graph.initializer}
    detector = Detector(*bundle.network.input_shape).eval().requires_grad_(False)
    weighted = [module for module in detector.modules() if isinstance(module, torch.nn.Conv1d | torch.nn.Linear)]
    for module, node in zip(weighted, (node for node in graph.node if node.op_type in ("Conv", "Gemm")), strict=True):
        module.weight, module.bias = (torch.nn.Parameter(values[name], requires_grad=False) for name in node.input[1:])
    return detector


class PlainLikelihood:
    """The same densities, one `scipy.stats.norm` for each Gaussian."""

    def __init__(self, steps, allowances):
        self.terms = [likelihood.path_terms(step, allowances) for step in steps]

    def by_regime(self, mean, variance, signatures):
        seen = np.array(self.terms, np.float32).T[-SEEN_TERMS:, :, None]
        likeness, shift, widening = signatures.weigh(seen, mean.mT[SIGNATURE], variance.mT[3])
        mean, variance = mean.T.copy(), variance.T.copy()
        mean[..., :2] += shift.transpose(1, 2, 0)
        variance[..., :2] = np.maximum(variance[..., :2] + widening.transpose(1, 2, 0), 0)
        return np.stack([self._path(*each) for each in zip(self.terms, mean, variance, likeness, strict=True)], axis=2)

    def _path(self, terms, mean, variance, likeness):
        count = len(likelihood.MEASURE_OF)
        centres, variances, floors, weights = np.split(np.array(terms[:-SEEN_TERMS]), [count, 2 * count, 2 * count + 3])
        expected = np.hstack([mean[:, :3], np.log(np.abs(mean[:, [3, 4, 3]] + floors)) / 2])
        slip_rad = np.angle(np.exp(1j * (centres[list(likelihood.MEASURE_OF).index("in phase")] - expected[:, 1])))
        densities = {"any": 1.0}
        for (name, measure), centre, own in zip(likelihood.MEASURE_OF.items(), centres, variances, strict=True):
            error = centre - expected[:, measure]
            error = np.angle(np.exp(1j * error)) if measure == 1 else error
            error = np.minimum(error, 0) if name in ("more scattered", "more reshaped") else error
            own += (likelihood.GAIN_A_RADIAN * slip_rad) ** 2 * (name == "adrift")
            deviation = np.sqrt(own + (np.abs(variance[:, measure]) if measure < 3 else 0))
            densities[name] = np.sqrt(2 * np.pi) * stats.norm.pdf(error, scale=deviation)
        densities["reshaped"] *= likeness
        regimes = np.ones((len(weights), len(mean))) * weights[:, None]
        for regime, (_, *mixtures) in zip(regimes, likelihood.REGIMES.values(), strict=True):
            for mixture in mixtures:
                regime *= sum(share * densities[name] for name, share in mixture.items())
        return regimes


class Peer:
    """`Peer(bundle, state, baseline_inspection).probabilities(inspections)`, for single captures timed by crosstalk.

    Without `plain_likelihood` it borrows crackwatch's too.
    """

    def __init__(self, bundle, state, baseline, plain_likelihood=True):
        torch.set_num_threads(1)
        self.card, self.network, self.estimator = (
            bundle.card,
            eager_network(bundle),
            Estimator(bundle.card, bundle.tables),
        )
        self.likelihood = PlainLikelihood if plain_likelihood else likelihood.Likelihood
        self.layout, self.baseline_c = state.baseline.layout, baseline.temperature_c
        burst, rate_hz = self.card.burst, baseline.captures[0].sample_rate_hz
        self.band = signal.butter(4, np.array([0.5, 1.5]) * burst.frequency_hz, "bandpass", fs=rate_hz, output="sos")
        self.burst = burst.waveform(np.arange(int(burst.duration_s * rate_hz)) / rate_hz)
        first = self._observe(baseline).signal
        drift = start_drift(first)
        history = state.history._replace(drift=drift, trail=Trail(drift.reference))
        self.state = type(state)(state.baseline._replace(signal=first), history)
        self.remembered = ()

    def _observe(self, inspection):
        [capture], preparation = inspection.captures, self.card.preparation
        filtered = signal.sosfiltfilt(self.band, capture.volts)
        analytic = signal.hilbert(filtered)
        noise_v = 0.25 * np.std(capture.volts - filtered)
        crosstalk = signal.correlate(analytic[: len(self.burst)], self.burst, "valid")[0]
        zero_s = -np.angle(crosstalk) / (2 * np.pi * preparation.burst.frequency_hz)
        stretch = 1 + preparation.stretch_per_c * (inspection.temperature_c - self.baseline_c)
        direct_s = np.linspace(0, preparation.window_s, preparation.points, endpoint=False)
        later_s = preparation.window_s + 0.7 * np.arange(preparation.coda_points) / preparation.burst.frequency_hz
        points_s = zero_s + (self.layout.window_start_s + np.append(direct_s, later_s)) * stretch
        points = np.interp(points_s, np.arange(len(analytic)) / capture.sample_rate_hz, analytic)
        return Observation(points.astype(np.complex64), noise_v, None)

    def probabilities(self, inspections):
        """One inspection at a time."""
        with patch("edge.diagnosis.lamb.findings.Likelihood", self.likelihood), torch.no_grad():
            for inspection in inspections:
                [drift], self.remembered, found = self.estimator.inspect(
                    [self.state], [self._observe(inspection)], self.remembered
                )
                self.state = self.state._replace(
                    history=self.state.history._replace(drift=drift, trail=found.trails[0])
                )
                inputs = tracked_inputs([(found, candidate) for candidate in found.candidates])
                yield torch.sigmoid(self.network(torch.from_numpy(inputs)))[:, 0].max().item()
