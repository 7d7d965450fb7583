"""Judging a store's captures again. The store is only read, so its rig may be running."""

from collections.abc import Callable, Iterator
from functools import cache

from edge.errors import InputError
from edge.models.bundle import Bundle, load_bundle
from edge.replay.sequence import Step, judge_sequence
from edge.replay.stored import Selection, stored_steps
from edge.store.records import Verdict
from edge.store.store import Store
from firmware_bridge.burst import Burst

_AFTER_CALL, _MODEL = Verdict._fields.index("depth_mm"), Verdict._fields.index("model")


def rejudge(selection: Selection, bundle: Bundle | None = None) -> Iterator[Verdict]:
    """Each Lamb-wave verdict as `bundle` gives it, or as the store's copy of its own model does."""
    found = False
    for store, specimens in selection.stores():
        steps = lamb_steps(store, specimens, [bundle] if bundle else [])
        for old, call, *_ in judge_sequence(bundle or _own_models(store), steps):
            model, found = bundle.identity if bundle else old.model, True
            yield Verdict._make((*old[:3], *call, *old[_AFTER_CALL:_MODEL], model, *old[_MODEL + 1 :]))
    if not found:
        raise InputError(f"{selection.folder}: no Lamb-wave inspection is stored there. Give another store.")


def lamb_steps(store: Store, specimens: list[str], bundles: list[Bundle]) -> Iterator[Step[Verdict]]:
    """The stored Lamb-wave inspections. A bundle that does not fit the settings of a baseline is refused at once."""
    for baseline in store.baselines.all() if bundles else []:
        verdict = store.verdicts.get(baseline.verdict_id)
        if verdict and verdict.specimen in specimens and verdict.method == "lamb":
            _check_fit(store, verdict, bundles)
    return (step for step in stored_steps(store, specimens) if step.entry.method == "lamb")


def _check_fit(store: Store, baseline: Verdict, bundles: list[Bundle]) -> None:
    setup = store.setups.get(baseline.setup_id)
    if not setup or "unit" not in setup.settings:  # a replay knows no settings
        return
    unit, lengths = setup.settings["unit"], {path["name"]: path["length_mm"] for path in setup.settings["path"]}
    for bundle in bundles:
        try:
            bundle.check_fit(Burst(unit["frequency_hz"], unit["cycles"]), lengths.get(baseline.path))
        except InputError as error:
            raise InputError(f"{store.folder}, specimen {baseline.specimen}: {error}") from error


def _own_models(store: Store) -> Callable[[Verdict], Bundle]:
    load = cache(lambda identity: load_bundle(store.setups.model_path(identity)))
    return lambda baseline: load(baseline.model)
