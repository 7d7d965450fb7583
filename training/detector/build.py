"""From a specimen's builds, and any recordings of it, to an accepted bundle."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from io import BytesIO
from pathlib import Path

import numpy as np
import torch
from rich.console import Console
from rich.progress import Progress
from scipy.special import logit

from edge.diagnosis.acquisition import Acquisition
from edge.diagnosis.lamb.bundle import NETWORK_FILE, REHEARSAL_FILE, SOURCE_FILE, TABLE_FILE, Bundle, write_bundle
from edge.diagnosis.lamb.card import Allowances, Card, Design, Inputs, Sizing
from edge.diagnosis.lamb.findings import Estimator
from edge.diagnosis.lamb.network import test_inputs
from edge.diagnosis.lamb.table import tables_to_bytes
from edge.errors import InputError
from firmware_bridge.synthetic.builds import Build, save_builds
from training.detector import acceptance
from training.detector.export import to_onnx
from training.detector.samples import Samples, SpecimenTest, samples_of
from training.detector.simulated_tests import MOST_LOWERING
from training.detector.source import Split, draw_samples
from training.detector.tables import expectations, resolved_mm
from training.detector.trainer import Recipe, train

COURSES: dict[Inputs, int] = {"tracked": 16_000, "referred": 4000, "raw": 4000}
_MOST_HELD_OUT_COURSES = 2000
_DRIFTING_CALLED = 0.03  # of healthy inspections in the harshest drift; a single call raises no alarm
_KEPT_SAMPLES = 400
_REHEARSED_BUILDS, _REHEARSED_PATHS = 6, 32  # the most builds, and the most paths in all of them
_PLATE_TABLE_ERROR = 0.06  # about what two solvers, or two meshes, differ by
_JOINT_LIMIT_MM = 10.0  # no measured joint has had a longer crack


@dataclass(frozen=True, slots=True)
class TrainingPlan:
    """`courses` simulated tests make the source. In the share `mismatch`, cracks depart from the simulation as much.

    The sizing range ends at `sized_share` of the longest simulated crack, if the paths resolve that much.
    """

    recipe: Recipe
    courses: int
    mismatch: float = 0.2
    seed: int = 0
    checked: bool = True
    sized_share: float = 0.92

    def by_mismatch(self, plate: float, sketch: float) -> float:
        """A setting that runs from its value for a well simulated plate to that for a sketch of a joint."""
        return round(float(np.interp(self.mismatch, [0.2, 1], [plate, sketch])), 4)


def estimator_for(design: Design, builds: Sequence[Build], plan: TrainingPlan) -> Estimator:
    """The tables of these builds, with a card that has no network yet."""
    tables, packets, scaling_ratio = expectations(design, builds)
    limits_mm = [
        min(resolved_mm(table, _PLATE_TABLE_ERROR), plan.sized_share * float(table.crack_mm[-1])) for table in tables
    ]
    allowances = Allowances(
        table_error=plan.by_mismatch(_PLATE_TABLE_ERROR, 0.5),
        shape_spread=plan.by_mismatch(0.5, 1.0),
        lowering=plan.by_mismatch(MOST_LOWERING, 0.02),
        scaling_ratio=scaling_ratio * plan.by_mismatch(1, 2),
        trust=plan.by_mismatch(1, 0.001),
    )
    sizing = Sizing(limits_mm=[round(plan.by_mismatch(mm, min(mm, _JOINT_LIMIT_MM)), 1) for mm in limits_mm])
    fields = {name: getattr(design, name) for name in Design.model_fields}
    return Estimator(Card(**fields, name="", allowances=allowances, sizing=sizing, packets=packets), tables)


def build(
    estimator: Estimator,
    builds: Split,
    target: list[SpecimenTest] | None,
    plan: TrainingPlan,
    folder: Path,
    source: Samples | None = None,
    jobs: int = -1,
) -> Bundle:
    """Train and export. The target's labels are never read; without a target, the source stands in for one.

    `source` replaces the samples that are otherwise drawn from the builds.
    """
    torch.set_num_threads(1)  # layers this small gain nothing from more, and the result is the same on any machine size
    recorded, baselines = (None, None) if target is None else _unlabelled(estimator, target)
    rng = np.random.default_rng(plan.seed)
    with Progress(console=Console(stderr=True)) as progress:

        def drawn(part: Sequence[Build], tests: int, what: str) -> Samples:
            advance = partial(progress.advance, progress.add_task(f"Drawing {what}", total=tests))
            return draw_samples(estimator, part, tests, rng, plan.mismatch, jobs, advance)

        source = source or drawn(builds.source, plan.courses, "the source")
        held_out = drawn(builds.held_out, min(plan.courses // 2, _MOST_HELD_OUT_COURSES), "held-out tests")
        adapted_on = (recorded or source).inputs
        training = progress.add_task("Training", total=plan.recipe.steps)
        detector = train(source, adapted_on, plan.recipe, plan.seed, lambda: progress.advance(training))

    chosen = acceptance.choose_thresholds(
        estimator.card.inputs, held_out, detector.logits(held_out.inputs), _DRIFTING_CALLED
    )
    # The threshold goes into the network, so that a probability is above a half just when it is a crack call.
    detector.threshold += float(logit(chosen.crack))
    called = detector.logits(held_out.inputs) > 0
    flagged = detector.logits(baselines.inputs) > 0 if baselines else called[:0]
    scores = acceptance.scores(estimator.card, held_out, called, flagged)
    if plan.checked and (objections := acceptance.objections(scores["called_cracked_of_all"])):
        raise InputError(
            f"the model was not exported: {'; '.join(objections)}. Rate the layout with crackwatch-train plan, "
            "check the target's baselines with crackwatch replay, or use --method cnn."
        )
    scale = acceptance.choose_interval_scale(held_out, called)
    card = estimator.card.model_copy(
        update={
            "thresholds": acceptance.centred(chosen),
            "sizing": estimator.card.sizing.model_copy(update={"interval_scale": scale}),
            "test_outputs": detector.outputs(test_inputs(*source.inputs.shape[1:])).tolist(),
            "adapted_to": tuple(dict.fromkeys(test.specimen for test in target or ())),
            "training": asdict(plan)
            | {
                "virtual_specimens": dict(zip(Split._fields, map(len, builds), strict=True)),
                "source_samples": len(source.inputs),
                "target": "simulated" if recorded is None else "recorded",
                "target_samples": len(adapted_on),
            },
            "scores": scores,
        }
    )
    kept = source.take(rng.permutation(len(source.inputs))[:_KEPT_SAMPLES])
    examples, rehearsal = BytesIO(), BytesIO()
    np.savez_compressed(examples, inputs=kept.inputs.astype(np.float16), crack_mm=kept.crack_mm)
    save_builds(builds.held_out[: min(_REHEARSED_PATHS // len(card.drawing.paths) or 1, _REHEARSED_BUILDS)], rehearsal)
    files = {
        NETWORK_FILE: to_onnx(detector, kept.inputs),
        TABLE_FILE: tables_to_bytes(estimator.tables),
        SOURCE_FILE: examples.getvalue(),
        REHEARSAL_FILE: rehearsal.getvalue(),
    }
    return write_bundle(folder, card, files)


def _unlabelled(estimator: Estimator, target: list[SpecimenTest]) -> tuple[Samples, Samples]:
    """All of the target's samples, and those of its baselines' own captures."""
    own = []
    for test in target:
        for first in test.acquisitions:
            for record in (each for each in first.records if each.baseline):
                repeats = [record._replace(captures=[capture], baseline=None) for capture in record.captures]
                acquisitions = [Acquisition([each], temperature_c=first.temperature_c) for each in (record, *repeats)]
                own.append(test._replace(acquisitions=acquisitions, crack_mm={}, recorded=False))
    everything, baselines = samples_of(estimator, [*target, *own]), samples_of(estimator, own)
    if everything is None or baselines is None:
        raise InputError("no path of the target has a usable baseline; crackwatch replay gives the reason for each.")
    return everything, baselines
