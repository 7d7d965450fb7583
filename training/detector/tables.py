"""From simulated builds to what a bundle expects of its specimen: the table of changes, and the healthy packets."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.diagnosis.lamb.card import Design, ExpectedPacket
from edge.diagnosis.lamb.causes import shading_of
from edge.diagnosis.lamb.change import ReferenceSignal, packet_frequency_hz
from edge.diagnosis.lamb.table import LINKED, MEASURES, SiteTable, without_signature
from edge.errors import InputError
from edge.signals.packets import prepare
from edge.signals.preparation import Layout
from edge.signals.survey import survey
from firmware_bridge.capture import Capture
from firmware_bridge.synthetic.builds import Build, CrackShape

Array = NDArray[np.float64]

_FEW_BUILDS = 8  # fewer show too little of how builds differ, and these shares of the change are assumed as well
_ASSUMED_SPREAD = np.array([0.05, 0.2, 0.4])
_SCATTER = 0.015  # a steady path's, in amplitude and in phase
_RESOLVED_MM, _RESOLVED_SHARE = 0.4, 0.12  # a length is sized while its standard deviation is within their sum
_RESOLVED_STEP = 0.068  # between the lengths tried, in log length
_LEAST_SCALING_RATIO = 2.5
_MODES = 8


class Expectations(NamedTuple):
    """`scaling_ratio` is safely above what any crack's growth changes in the direct packet, over its misfit."""

    tables: list[SiteTable]
    packets: list[ExpectedPacket]
    scaling_ratio: float


def expectations(design: Design, builds: Sequence[Build]) -> Expectations:
    """Only a `tracked` design's tables have signatures, as these need many builds that are close to the truth."""
    paths = range(len(design.drawing.paths))
    layouts = [[_layout(design, build, path) for path in paths] for build in builds]
    packets = [_packet(design, builds, [each[path] for each in layouts], path) for path in paths]
    tables, ratios = [], [0.0]
    for site in design.drawing.sites:
        crack_mm = max((build.series_at(site.name).crack_mm for build in builds), key=lambda each: each[-1])
        through, corner = (
            np.array(
                [
                    _changes(design, *each, site.name, shape, crack_mm, ratios)
                    for each in zip(builds, layouts, strict=True)
                ]
            )
            for shape in ("through", "corner")
        )
        tables.append(_site_table(np.append(0.0, crack_mm), through, corner, design.inputs == "tracked"))
    return Expectations(tables, packets, round(max(_LEAST_SCALING_RATIO, 1.2 * float(np.quantile(ratios, 0.99))), 1))


def resolved_mm(table: SiteTable, table_error: float) -> float:
    """The length up to which all paths together size a crack, by the Fisher information of amplitude and phase."""
    first_mm, last_mm = min(3.0, table.crack_mm[-1]), table.crack_mm[-1]
    crack_mm = np.geomspace(first_mm, last_mm, max(round(np.log(last_mm / first_mm) / _RESOLVED_STEP) + 1, 6))
    shorter, longer = 0.8 * crack_mm, np.minimum(1.2 * crack_mm, crack_mm[-1])
    slope = (table.at(longer) - table.at(shorter))[:2] / (longer - shorter)[:, None]
    mean, spread, modes = (table.at(crack_mm, each) for each in (table.mean, table.spread, table.modes))
    variance = spread[:2] ** 2 + np.sum(modes[:, :2] ** 2, axis=0) + (table_error * mean[:2]) ** 2 + _SCATTER**2
    resolved = np.sum(slope**2 / variance, axis=(0, 2)) ** -0.5 <= _RESOLVED_MM + _RESOLVED_SHARE * crack_mm
    # A short stretch at which the change levels off only widens the interval there.
    lost = np.convolve(~resolved, np.ones(6), "valid") == 6
    return float(crack_mm[lost.argmax()] if lost.any() else crack_mm[np.flatnonzero(resolved)[-1]])


def watching_paths(design: Design, table: SiteTable) -> list[str]:
    """The paths that see a crack start at this site, the best first."""
    [shading] = shading_of(table, np.zeros(1))
    return [design.drawing.paths[path].name for path in np.argsort(-shading) if shading[path]]


def _layout(design: Design, build: Build, path: int) -> Layout:
    layout, _ = survey(design.preparations[path], Capture(build.healthy[path], build.sample_rate_hz), None, timed=True)
    return layout


def _signals(design: Design, build: Build, path: int, layout: Layout, records: NDArray[np.float32]) -> NDArray:
    captures = [Capture(record, build.sample_rate_hz) for record in records]
    signals, readings = prepare(design.preparations[path], layout, captures, [0.0] * len(captures))
    if readings[0].problem or not readings[0].direct_v:
        raise InputError(
            f"the simulated record of {design.drawing.paths[path].name} has no usable packet"
            f"{f' ({readings[0].problem})' if readings[0].problem else ''}. "
            "Check that the specimen's burst and path are the records'."
        )
    return signals


def _packet(design: Design, builds: Sequence[Build], layouts: list[Layout], path: int) -> ExpectedPacket:
    frequencies_khz = [
        1e-3
        * packet_frequency_hz(
            design.preparations[path], _signals(design, build, path, layout, build.healthy[[path]])[0]
        )
        for build, layout in zip(builds, layouts, strict=True)
    ]
    starts_us = [1e6 * layout.window_start_s for layout in layouts]
    start_us, frequency_khz = ((round(min(each), 1), round(max(each), 1)) for each in (starts_us, frequencies_khz))
    return ExpectedPacket(start_us=start_us, frequency_khz=frequency_khz)


def _changes(
    design: Design,
    build: Build,
    layouts: list[Layout],
    site: str,
    shape: CrackShape,
    crack_mm: Array,
    ratios: list[float],
) -> Array:
    """Shape (measure, length, path), from length 0, and NaN past this build's longest crack. Adds to `ratios`."""
    own_mm = build.series_at(site).crack_mm
    crack_mm = np.append(0.0, crack_mm)
    changes = np.full((MEASURES, len(crack_mm), len(layouts)), np.nan)
    crack_mm = crack_mm[crack_mm <= (own_mm[-1] if shape == "through" else 3 * design.drawing.thickness_mm)]
    for path, layout in enumerate(layouts):
        signals = _signals(design, build, path, layout, build.records(path, {site: crack_mm}, shape))
        reference = ReferenceSignal(signals[0])
        own = np.transpose([reference.change(each).measures for each in signals])
        own[1] = np.unwrap(own[1])
        changes[:, : len(crack_mm), path] = own
        if shape == "through" and path == build.solve % len(layouts):
            steps = [
                ReferenceSignal(before).change(after)
                for before, after in zip(signals[2::3], signals[3::3], strict=False)
            ]
            ratios += [abs(step.log_amplitude) / (step.misfit + 1e-3) for step in steps]
    return changes


def _site_table(crack_mm: Array, through: Array, corner: Array, signatures: bool) -> SiteTable:
    """`through` and `corner` have shape (build, measure, length, path)."""
    # Where a packet all but vanishes, its phase may unwrap either way round.
    centre = np.nanmedian(through[:, 1], axis=0)
    through[:, 1] = centre + np.angle(np.exp(1j * (through[:, 1] - centre)))
    mean = np.nanmedian(through, axis=0)
    departures, few = through - mean, len(through) < _FEW_BUILDS
    modes, departures[:, LINKED] = _modes(departures[:, LINKED], _MODES if signatures and not few else 0)
    spread = np.sqrt(np.nanmean(departures[:, :3] ** 2, axis=0))
    if few:
        spread = np.hypot(spread, _ASSUMED_SPREAD[:, None, None] * np.hypot(mean[0], mean[1]))

    # A corner crack is matched to a through crack by how far it has changed the packets.
    solved = ~np.isnan(corner[:, 0, :, 0]).any(axis=0)
    reach = [
        np.linalg.norm(each[:2], axis=(0, 2)) for each in (mean[:, solved], np.median(corner[:, :, solved], axis=0))
    ]
    through_reach, corner_reach = np.maximum.accumulate(reach, axis=1)
    corner_mm = crack_mm.copy()
    corner_mm[solved] = np.maximum(np.interp(through_reach, corner_reach, crack_mm[solved]), crack_mm[solved])
    fields = crack_mm, np.minimum(corner_mm, crack_mm + 2), mean, spread, modes
    table = SiteTable._make(each.astype(np.float32) for each in fields)
    return table if len(modes) else without_signature(*table[:-1])


def _modes(departures: Array, count: int) -> tuple[Array, Array]:
    """Each path's principal components over all lengths, and what they leave of the builds' departures."""
    known = np.nan_to_num(departures)
    scaled = known / (known.std(axis=0) + 1e-3)
    scores = np.linalg.svd(np.moveaxis(scaled, -1, 0).reshape(known.shape[-1], len(known), -1), full_matrices=False)[0]
    scores = scores[..., :count] * len(known) ** 0.5
    modes = np.einsum("pbk,bmlp->kmlp", scores, known) / len(known)
    return modes, departures - np.einsum("pbk,kmlp->bmlp", scores, modes)
