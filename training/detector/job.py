"""What crackwatch-train detector and calibrate do with their files and options."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from edge.diagnosis.lamb.bundle import Bundle, check_destination
from edge.diagnosis.lamb.card import Card, Inputs
from edge.errors import InputError
from edge.files.manifest import read_manifest
from training.detector import calibration
from training.detector.acceptance import GROUP_TITLES
from training.detector.build import COURSES, TrainingPlan, build, estimator_for
from training.detector.recorded import recorded_builds, recorded_tests
from training.detector.samples import samples_of
from training.detector.source import design_for, paper_test, record_us, simulated_split, split
from training.detector.tables import watching_paths
from training.detector.trainer import RECIPES, Adaptation
from training.planning.rating import rate
from training.simulation.specimen import SpecimenFile, load_specimen

_OWN_SOURCE_SHARE = 0.8  # a lab's own lengths may end anywhere, where ours end at the ligament's end
# A trail is learnt from many builds that are close to the truth. A joint's are not close, and a lab's own are few.
_MOST_TRACKED_MISMATCH = 0.5


def train_bundle(
    specimen_name_or_file: str,
    out: Path,
    *,
    target: Path | None,
    source: Path | None,
    calibrate: bool,
    method: Adaptation,
    paper: bool,
    mismatch: float,
    stretch_per_c: float,
    steps: int | None,
    courses: int | None,
    seed: int,
    checked: bool,
    jobs: int,
) -> Bundle:
    """All input is read before the long work starts, so that a mistake in it costs no time."""
    if calibrate and target is None:
        raise InputError("--calibrate needs --target, a manifest with optical lengths in crack_mm.")
    check_destination(out)
    specimen = load_specimen(specimen_name_or_file)
    inputs: Inputs = "raw" if paper else "referred" if source or mismatch > _MOST_TRACKED_MISMATCH else "tracked"
    design = design_for(specimen, inputs, stretch_per_c)
    recorded = list(recorded_tests(read_manifest(target))) if target else None
    sized = list(recorded_tests(read_manifest(target), keep_sized=True)) if calibrate and target else []
    if calibrate:
        calibration.require_readings(sum(int(np.sum(mm > 0)) for test in sized for mm in test.crack_mm.values()))
    recipe = replace(RECIPES[inputs], method=method, steps=steps or RECIPES[inputs].steps)
    plan = TrainingPlan(recipe, courses or COURSES[inputs], mismatch, seed, checked)
    if source:
        design, own = recorded_builds(read_manifest(source), design, record_us(design))
        builds, plan = split(own), replace(plan, sized_share=_OWN_SOURCE_SHARE)
    else:
        if checked:  # one quick solve shows this, before the many that training needs
            rated = rate(specimen, jobs=jobs).sites
            _refuse_blind(specimen, [site.site for site in rated if site.blind], len(rated))
        builds = simulated_split(specimen, design, jobs)
    estimator = estimator_for(design, builds.source, plan)
    if checked:
        sites = list(zip(design.drawing.sites, estimator.tables, strict=True))
        _refuse_blind(specimen, [site.name for site, table in sites if not watching_paths(design, table)], len(sites))
    samples = samples_of(estimator, [paper_test(specimen, jobs)]) if paper and not source else None
    bundle = build(estimator, builds, recorded, plan, out, samples, jobs)
    return calibration.calibrate(bundle, sized, out) if calibrate else bundle


def describe(bundle: Bundle) -> Iterator[str]:
    """What a new model can see, in plain words."""
    card = bundle.card
    assert isinstance(card, Card)
    yield "On simulated builds that it was not trained on:"
    for site, table, limit_mm in zip(card.drawing.sites, bundle.tables, card.sizing.limits_mm, strict=True):
        place = f"  {site.name} at ({site.start_mm[0]:g}, {site.start_mm[1]:g})"
        paths, smallest_mm = watching_paths(card, table), card.scores["smallest_called_mm"][site.name]
        if not paths:
            yield f"{place} is NOT watched: a crack there lowers no path's packet."
            continue
        called = f"calls a through crack from {smallest_mm:g} mm" if smallest_mm else "does not call cracks reliably"
        sized = f"sizes it up to {limit_mm:g} mm ({limit_mm / site.ligament_mm:.0%} of the ligament)"
        yield f"{place}: it {called} on steady paths, and {sized}. Seen best by {', '.join(paths[:3])}."
    for group, (called, count) in card.scores["called_cracked_of_all"].items():
        if count:
            yield f"{GROUP_TITLES[group]}: {called} of {count} called cracked"


def describe_calibration(bundle: Bundle) -> str:
    assert isinstance(bundle.card, Card)
    if not (fit := bundle.card.sizing.calibration):
        return "no calibration made its lengths and intervals better on these specimens, so they are unchanged"
    interval = f"+-{fit.interval_scale:g} mm" if fit.flat else f"{fit.interval_scale:g} times as wide as before"
    return f"the 90 % intervals are {interval}, from {fit.specimens} specimen(s)"


def _refuse_blind(specimen: SpecimenFile, blind: list[str], sites: int) -> None:
    """A file with one `[path]` names no sites, so the far side of its hole may go unwatched."""
    if blind and (specimen.path is None or len(blind) == sites):
        raise InputError(
            f"{specimen.name}: the layout is blind to {', '.join(blind)}: even a crack of some millimetres there may "
            "lower no path's packet enough to be seen. Find a better layout with crackwatch-train plan, or list fewer "
            "sites under [cracks] sites."
        )
