"""The specimen file: plate, holes, sensing path and signal. Positions are in mm from the plate's centre."""

import math
import tomllib
from importlib import resources
from itertools import combinations
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from edge.errors import InputError
from firmware_bridge.burst import Burst
from training.simulation.lamb import Layer

SHIPPED = ("centre-hole", "lap-joint")
CLEARANCE_MM = 1.0

Point = tuple[float, float]
Edge = Literal["free", "clamped"]
Positive = Annotated[float, Field(gt=0)]


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Plate(_Table):
    """`ends` are the two edges across the load (x), and `sides` the two along it."""

    length_mm: Positive
    width_mm: Positive
    thickness_mm: float = Field(ge=0.2)
    ends: Edge = "free"
    sides: Edge = "free"


class Material(_Table):
    """Waves lose amplitude as exp(-damping_per_ms * t)."""

    youngs_modulus_gpa: float = Field(ge=0.5, le=1200)
    poisson_ratio: float = Field(ge=0.05, le=0.45)
    density_kg_m3: float = Field(ge=500, le=23000)
    damping_per_ms: float = Field(4.0, ge=0, le=100)


class Hole(_Table):
    centre_mm: Point
    diameter_mm: float = Field(ge=1)


class SensingPath(_Table):
    actuator_mm: Point
    sensor_mm: Point
    disc_diameter_mm: float = Field(8.0, ge=1)


class Signal(_Table):
    frequency_khz: float = Field(230.0, ge=10, le=5000)
    cycles: float = Field(5.0, ge=2.5, le=20)
    sample_rate_mhz: float = Field(10.0, gt=0, le=1000)
    samples: int = Field(4000, ge=100, le=200_000)


class Specimen(_Table):
    """Cracks grow from the first hole."""

    version: Literal[1] = 1
    name: str = "specimen"
    plate: Plate
    material: Material
    holes: tuple[Hole, ...] = Field(min_length=1, max_length=100)
    path: SensingPath
    signal: Signal = Signal()

    @property
    def burst(self) -> Burst:
        return Burst(self.signal.frequency_khz * 1e3, self.signal.cycles)

    @property
    def sample_rate_hz(self) -> float:
        return self.signal.sample_rate_mhz * 1e6

    @property
    def samples(self) -> int:
        return self.signal.samples

    @property
    def record_us(self) -> float:
        return self.signal.samples / self.signal.sample_rate_mhz

    @property
    def path_mm(self) -> float:
        return math.dist(self.path.actuator_mm, self.path.sensor_mm)

    @property
    def omega(self) -> float:
        """The burst's centre frequency in rad/us."""
        return 2e-3 * math.pi * self.signal.frequency_khz

    @property
    def layer(self) -> Layer:
        material = self.material
        shear = 1e3 * material.youngs_modulus_gpa / (2 + 2 * material.poisson_ratio) / material.density_kg_m3
        return Layer(self.plate.thickness_mm, shear, material.poisson_ratio)

    @property
    def group_velocity_m_s(self) -> float:
        """Of S0, at the burst's centre frequency."""
        return 1e3 * float(self.layer.group_velocity("S0", self.omega))

    @property
    def near_side(self) -> int:
        """The sign of y on the side of the first hole that the path passes."""
        (x0, y0), (x1, y1), (x, y) = self.path.actuator_mm, self.path.sensor_mm, self.holes[0].centre_mm
        along = ((x - x0) * (x1 - x0) + (y - y0) * (y1 - y0)) / self.path_mm**2
        return 1 if y0 + along * (y1 - y0) >= y else -1

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        parts = [(f"hole {number}", hole.centre_mm, hole.diameter_mm) for number, hole in enumerate(self.holes, 1)]
        parts.append(("the actuator", self.path.actuator_mm, self.path.disc_diameter_mm))
        parts.append(("the sensor", self.path.sensor_mm, self.path.disc_diameter_mm))
        x_edge, y_edge = self.plate.length_mm / 2, self.plate.width_mm / 2
        for name, (x, y), diameter in parts:
            if min(x_edge - abs(x), y_edge - abs(y)) < diameter / 2 + CLEARANCE_MM:
                raise ValueError(
                    f"{name}, at ({x:g}, {y:g}), is not {CLEARANCE_MM:g} mm inside the plate. Positions are measured "
                    f"from the plate's centre, so its edges are at x = +-{x_edge:g} and y = +-{y_edge:g} mm"
                )
        for (name, centre, diameter), (other, other_centre, other_diameter) in combinations(parts, 2):
            if math.dist(centre, other_centre) < (diameter + other_diameter) / 2 + CLEARANCE_MM:
                raise ValueError(f"{name} and {other} are less than {CLEARANCE_MM:g} mm apart; move one of them")
        return self


def load_specimen(name_or_file: str | Path) -> Specimen:
    """A shipped specimen by name, or a TOML file."""
    shipped = resources.files("training.simulation") / "specimens" / f"{name_or_file}.toml"
    file = Path(str(shipped) if name_or_file in SHIPPED else name_or_file)
    try:
        return Specimen.model_validate({"name": file.stem} | tomllib.loads(file.read_text("utf-8-sig")))
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}. Give a specimen file, or one of {', '.join(SHIPPED)}") from error
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{file}: {error}. A specimen file is TOML, saved as UTF-8") from error
    except ValidationError as error:
        raise InputError(f"{file}: {error}") from error
