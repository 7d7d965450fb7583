"""The shipped reference bundle on records from a three-dimensional solver that shares nothing with ours."""

import numpy as np
import pytest

from edge.api.replay.recordings import replay
from edge.diagnosis.lamb.bundle import load_bundle
from edge.files.manifest import read_manifest


def test_cracks_in_plates_as_built_are_called_and_sized(data, centre_hole):
    results = list(replay(read_manifest(data / "solid/manifest.csv"), centre_hole))
    cracks = [(each.verdict, each.past.true_mm) for each in results if each.past.true_mm >= 1.5]
    assert {verdict.state for verdict, _ in cracks} == {"cracked"}
    assert np.sqrt(np.mean([(verdict.crack_mm - true_mm) ** 2 for verdict, true_mm in cracks])) < 0.4


@pytest.mark.parametrize(("specimen", "cause"), [("T3", "kHz"), ("T4", "kHz"), ("T5", "when the burst was sent")])
def test_a_joints_baseline_is_refused_by_the_plates_model_even_without_its_drive(data, specimen, cause):
    manifest = read_manifest(data / "phm2019/manifest.csv")
    manifest.entries[:] = [
        entry._replace(rows=tuple(row._replace(drive=None) for row in entry.rows))
        for entry in manifest.entries
        if entry.specimen == specimen
    ]
    verdicts = [each.verdict for each in replay(manifest, load_bundle("centre-hole"))]
    assert {verdict.state for verdict in verdicts} == {"fault"} and verdicts[0].fault == "setup"
    assert cause in verdicts[0].reason
