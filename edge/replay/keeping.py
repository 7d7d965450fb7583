"""Writing a replay into a store of its own, for reports, the dashboard and export."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from edge.errors import InputError
from edge.files.manifest import Manifest
from edge.models.bundle import Bundle
from edge.replay.recordings import Replayed, replay
from edge.store.records import Baseline, Entry, Specimen, Verdict
from edge.store.store import Store, create_store

RIG = "replay"
_COMMIT_EVERY = 128


def replay_verdicts(
    manifest: Manifest, bundle: Bundle, *, window_start_us: float | None = None, store: Path | None = None
) -> Iterator[Verdict]:
    """The verdicts of a replay. With a `store` folder, each is given once it is stored with its captures."""
    results = replay(manifest, bundle, window_start_us=window_start_us)
    if store is None:
        yield from (result.record(bundle.identity) for result in results)
        return
    with create_store(store, RIG, "replay") as opened:
        for name in {entry.specimen for entry in manifest.entries}:
            if opened.specimens.get(name):
                raise InputError(f"{store}: specimen {name} has been replayed into it already. Give a new folder.")
        settings = {"manifest": str(manifest.file.absolute()), "window_start_us": window_start_us}
        opened.setups.keep_model(bundle.identity, bundle.folder)
        yield from _kept(opened, results, bundle, opened.setups.add(settings, bundle.name, bundle.identity))


def _kept(store: Store, results: Iterable[Replayed], bundle: Bundle, setup_id: int) -> Iterator[Verdict]:
    baselines: dict[tuple[str, str], int | None] = {}
    results = iter(results)
    while batch := list(islice(results, _COMMIT_EVERY)):
        with store.transaction():
            verdicts = [_keep(store, result, result.record(bundle.identity), setup_id, baselines) for result in batch]
        yield from verdicts


def _keep(
    store: Store, result: Replayed, verdict: Verdict, setup_id: int, baselines: dict[tuple[str, str], int | None]
) -> Verdict:
    entry, key = result.entry, (verdict.specimen, verdict.path)
    if key not in baselines:
        store.specimens.save(Specimen(entry.specimen))
    if entry.baseline or key not in baselines:
        baselines[key] = None
    baseline_id = None if entry.unjudged else baselines[key]
    verdict = verdict._replace(rig=RIG, setup_id=setup_id, baseline_id=baseline_id)
    verdict = store.verdicts.add(verdict, result.inspection.captures)
    if result.opening and result.state and verdict.id:
        window_start_us, cracked, crack_mm = result.opening
        state = result.state.to_bytes()
        store.baselines.add(Baseline(*key, verdict.id, state, None, bool(cracked), crack_mm, window_start_us))
        baselines[key] = verdict.id
        verdict = verdict._replace(baseline_id=verdict.id)
    if entry.crack_mm is not None:
        text = f"{entry.crack_mm:g} mm, from the manifest"
        store.logbook.add(
            Entry("optical", text, entry.specimen, entry.time, entry.cycles, entry.path, crack_mm=entry.crack_mm)
        )
    return verdict
