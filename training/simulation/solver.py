"""Disc-to-disc responses of a plate at complex frequencies, for every crack length from one factorisation."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from training.simulation.condensation import Matrix, condense, eliminate
from training.simulation.dissection import Dissection
from training.simulation.elements import Elements, Indices, discretise
from training.simulation.lamb import Complex, Mode
from training.simulation.mesh import CrackLine, triangulate
from training.simulation.plate_theory import FIELDS, coefficients, coupling
from training.simulation.specimen import Point, Specimen

NUMERICS = 1  # raised whenever results change, which retires every cached solve
_RADIANS_AN_ELEMENT = 4.4  # of the slowest wave, where the burst's spectrum has fallen to half

Growth = tuple[tuple[float, ...], ...]


@dataclass(frozen=True, slots=True)
class Problem:
    """One plate, with any number of places for its two discs.

    Each of `growths` is a sequence of states. A state gives a length for each of `lines`, and none may shrink.
    `contact` damps the plate's sides (0 is free, 1 absorbs). `density` refines the mesh.
    """

    specimen: Specimen
    actuators: tuple[Point, ...]
    sensors: tuple[Point, ...]
    lines: tuple[CrackLine, ...] = ()
    growths: tuple[Growth, ...] = ()
    contact: float = 0.0
    density: float = 1.0


def element_size_mm(specimen: Specimen, mode: Mode) -> float:
    omega, layer = specimen.omega * (1 + 1 / specimen.signal.cycles), specimen.layer
    slowest = float(layer.phase_velocity(mode, omega)) if mode == "A0" else layer.shear**0.5
    return min(_RADIANS_AN_ELEMENT * slowest / omega, specimen.plate.width_mm / 3, specimen.plate.length_mm / 3)


@lru_cache(maxsize=1)
def prepare(problem: Problem, mode: Mode) -> tuple[Elements, Dissection]:
    specimen = problem.specimen
    triangles = triangulate(specimen, problem.lines, element_size_mm(specimen, mode), problem.density)
    elements = discretise(specimen, triangles, problem.lines, problem.actuators + problem.sensors)
    return elements, Dissection(elements, triangles.pitch)


def respond(problem: Problem, mode: Mode, omegas: Complex) -> NDArray[np.complex64]:
    """Shape (frequency, state, actuator, sensor). State 0 is uncracked; each growth's states follow in turn."""
    elements, dissection = prepare(problem, mode)
    layer, fields, actuators = problem.specimen.layer, FIELDS[mode], len(problem.actuators)
    discs = actuators + len(problem.sensors)
    stages = [_opening(elements, growth, fields) for growth in problem.growths]
    responses = []
    for omega in omegas:
        stiffness = _one_row_a_disc(
            condense(dissection, coefficients(layer, mode, omega, problem.contact)), discs, fields
        )
        states = [stiffness[-discs:, -discs:]]
        for opened in stages:
            order = np.concatenate([*opened, np.arange(len(stiffness) - discs, len(stiffness))])
            rest = stiffness[order][:, order]
            for jumps in opened:
                rest, _ = eliminate(rest, len(jumps))
                states.append(rest[-discs:, -discs:])
        responses.append(-coupling(layer, mode, omega) * np.array(states)[:, :actuators, actuators:])
    return np.array(responses, np.complex64)


def _opening(elements: Elements, growth: Growth, fields: int) -> list[Indices]:
    """The unknowns that each state sets free."""
    free = elements.jump_mm < np.array(growth)[:, elements.jump_line] - 1e-6
    return [np.flatnonzero(np.repeat(newly, fields)) for newly in np.diff(free, axis=0, prepend=False)]


def _one_row_a_disc(stiffness: Matrix, discs: int, fields: int) -> Matrix:
    """Adds each disc's pull along x to its pull along y."""
    jumps = len(stiffness) - discs * fields
    for _ in range(2):
        stiffness = np.vstack([stiffness[:jumps], stiffness[jumps::fields] + stiffness[jumps + 1 :: fields]]).T
    return stiffness
