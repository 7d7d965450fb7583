"""A bundle's card: the specimen that it is for, what its network expects, and how decisions are made."""

from functools import cached_property
from typing import Any, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from edge.diagnosis.lamb.change import POINTS
from edge.signals.preparation import Preparation
from firmware_bridge.burst import Burst
from firmware_bridge.settings import Section
from firmware_bridge.synthetic.drawing import Drawing

VERSION = 3
PAPER_POINTS = 451
_DIRECT_SHARE = 0.75  # of the burst. Echoes and A0 overlap the packet's end, and differ from build to build

Inputs = Literal["tracked", "referred", "raw"]


class Calibration(Section):
    """A line fitted to optical lengths, on the values of `sizing.evidence`, and a factor for the interval's sides.

    If that is `flat`, the sides are 1 mm before the factor.
    """

    coefficients: tuple[float, float, float, float]
    interval_scale: PositiveFloat
    flat: bool
    specimens: PositiveInt


class Sizing(Section):
    """Past its site's `limits_mm` a crack reads "at least". `interval_scale` brings the interval to 90 % coverage."""

    limits_mm: tuple[PositiveFloat, ...]
    interval_scale: PositiveFloat = 1.0
    calibration: Calibration | None = None

    @property
    def limit_mm(self) -> float:
        return min(self.limits_mm)


class Thresholds(Section):
    """Where decisions fall. Losses and gains are in nepers.

    A crack of `smallest_mm` or more is called from the probability `crack`, and counts for an alarm from `alarm` and
    `alarm_mm`. The estimate must agree: by `drifted_log_odds` on a path whose shape has drifted, and by
    `alarm_log_odds` for an alarm. Bedding-in can look like a short crack under a rise of gain, so below `hidden_mm`
    an alarm also needs the packet to have fallen from its strongest, by `alarm_fall`; and on a path that has drifted,
    a crack of `drifted_alarm_mm`.

    A path is not healthy while a crack of `doubt_mm` has the probability `doubt`. A change is not unexplained once a
    crack has the probability `overrule`. At 1, neither ever holds.

    A disc has failed once it has lost `disc_loss`; the gain is at fault once it has risen by `most_rise`,
    or by `most_step` at once on a steady path.
    """

    crack: float = Field(0.5, gt=0, lt=1)
    alarm: float = Field(0.99, gt=0, lt=1)
    alarm_mm: float = Field(1.5, ge=0)
    doubt: float = Field(1.0, gt=0, le=1)
    doubt_mm: PositiveFloat = 2.0
    overrule: float = Field(1.0, gt=0, le=1)
    drifted_alarm_mm: float = Field(0.0, ge=0)
    drifted_log_odds: float = 1.0
    alarm_log_odds: float = 4.0
    hidden_mm: PositiveFloat = 2.25  # such a crack takes 0.18, more than any drift has taken from a measured packet
    alarm_fall: float = 0.05  # four times a path's usual scatter; a crack of 1.5 mm takes 0.08
    smallest_mm: PositiveFloat = 0.7
    disc_loss: PositiveFloat = 0.24  # warming by 30 C has taken 0.15 from a measured plate
    most_rise: PositiveFloat = 1.2  # twice the largest that a healthy joint has shown
    most_step: PositiveFloat = 0.55  # below a doubling, the smallest step of most amplifiers


class Allowances(Section):
    """How far the specimen may depart from the table.

    `table_error` is the share of a crack's change that another solver, or reality, would give differently, and
    `shape_spread` the standard deviation of the logarithms of `scattered` and `reshaped`. Drift may lower the packet by
    `lowering`. A change `scaling_ratio` times its misfit is one of gain. `trust` scales the odds of every doubt that
    rests on a crack's being unlike the table's.
    """

    table_error: float = Field(ge=0)
    shape_spread: PositiveFloat
    lowering: PositiveFloat
    scaling_ratio: PositiveFloat
    trust: PositiveFloat

    @property
    def sketch(self) -> bool:
        """Whether the simulation is too rough for its lengths to be built on, as for a joint."""
        return self.trust < 0.5


class Design(Section):
    """The specimen and excitation that a bundle is made for.

    A network's `inputs` are `referred` to the path's reference. `tracked` ones add its trail, which needs a simulation
    that can be trusted. With `raw` ones it is the paper's.
    """

    burst: Burst
    sample_rate_hz: PositiveFloat
    samples: PositiveInt
    group_velocity_m_s: PositiveFloat
    stretch_per_c: float
    drawing: Drawing
    inputs: Inputs = "referred"

    @property
    def points(self) -> int:
        return PAPER_POINTS if self.inputs == "raw" else POINTS

    @property
    def paper_window_s(self) -> float:
        """The paper's 451 samples if they span one to three bursts, and otherwise two bursts."""
        window_s = PAPER_POINTS / self.sample_rate_hz
        return window_s if 1 <= window_s / self.burst.duration_s <= 3 else 2 * self.burst.duration_s

    @cached_property
    def paths_mm(self) -> list[float]:
        return [self.drawing.path_mm(path) for path in self.drawing.paths]

    @cached_property
    def preparations(self) -> list[Preparation]:
        """For each path of the drawing."""
        window_s = _DIRECT_SHARE * self.burst.duration_s
        arrivals_s = (1e-3 * path_mm / self.group_velocity_m_s for path_mm in self.paths_mm)
        return [Preparation(self.burst, each, window_s, POINTS, self.stretch_per_c, POINTS) for each in arrivals_s]

    @property
    def path_mm(self) -> float:
        return self.paths_mm[0]

    @property
    def preparation(self) -> Preparation:
        return self.preparations[0]


class ExpectedPacket(Section):
    """When a healthy path's window starts after the burst, and the frequency in it: each the least and the most."""

    start_us: tuple[float, float]
    frequency_khz: tuple[float, float]


class Card(Design):
    """`packets` has an entry for each path. `test_outputs` are PyTorch's outputs for `network.test_inputs`.

    `adapted_to` and `calibrated_on` name recorded specimens.
    """

    version: Literal[2, 3] = 3
    name: str
    thresholds: Thresholds = Thresholds()
    allowances: Allowances
    sizing: Sizing
    packets: tuple[ExpectedPacket, ...]
    adapted_to: tuple[str, ...] = ()
    calibrated_on: tuple[str, ...] = ()
    network_sha256: str = ""
    table_sha256: str = ""
    test_outputs: list[list[float]] = Field(default_factory=list)
    training: dict[str, Any] = Field(default_factory=dict)
    scores: dict[str, Any] = Field(default_factory=dict)
