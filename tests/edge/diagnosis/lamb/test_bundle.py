import json
import shutil
import subprocess
import sys

import pytest

from edge.diagnosis.lamb.bundle import load_bundle
from edge.errors import InputError
from firmware_bridge.burst import Burst


@pytest.fixture
def copy(centre_hole, tmp_path):
    return shutil.copytree(centre_hole.folder, tmp_path / "copy")


def rewrite(folder, **fields):
    card = folder / "card.json"
    card.write_text(json.dumps(json.loads(card.read_text()) | fields))


def test_identity_follows_what_decides_a_verdict(centre_hole, copy):
    rewrite(copy, name="renamed")
    assert load_bundle(copy).identity == centre_hole.identity
    rewrite(copy, thresholds={"crack": 0.25})
    assert load_bundle(copy).identity != centre_hole.identity


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"version": 4}, "version 4.*Upgrade"),
        ({"network_sha256": "0"}, "checksum"),
        ({"test_outputs": [[0]] * 4}, "test vectors"),
        ({"table_sha256": "0"}, "changes.npz.*checksum"),
        ({"samples": -1}, "samples"),
        ({"packets": []}, "not the table's"),
    ],
)
def test_a_damaged_or_newer_bundle_is_refused(copy, fields, message):
    rewrite(copy, **fields)
    with pytest.raises(InputError, match=message):
        load_bundle(copy)


def test_an_unknown_name_lists_the_shipped_bundles():
    with pytest.raises(InputError, match=r"centre-hole, .*lap-joint"):
        load_bundle("center-hole")


def test_a_rig_that_does_not_fit_is_refused_by_name(centre_hole):
    centre_hole.check_fit(Burst(), path_mm=162)
    with pytest.raises(InputError, match=r"centre-hole.*230 kHz, not 200 and.*160 mm, not 120"):
        centre_hole.check_fit(Burst(200e3), path_mm=120)


def in_fresh_process(finder_body):
    script = f"""
import os, sys
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
class Finder:
    def find_spec(self, name, *_):
        if name == "onnxruntime": {finder_body}
sys.meta_path.insert(0, Finder())
from edge.diagnosis.lamb.bundle import load_bundle
load_bundle("centre-hole")
"""
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)


def test_telemetry_is_off_before_onnxruntime_is_imported():
    assert in_fresh_process("print(os.environ['ORT_DISABLE_TELEMETRY'])").stdout == "1\n"


def test_a_missing_windows_library_names_the_remedy():
    assert "Visual C++ Redistributable" in in_fresh_process("raise ImportError('DLL load failed')").stderr
