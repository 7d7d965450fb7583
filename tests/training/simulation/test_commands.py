import json

import pytest
from matplotlib.image import imread
from typer.testing import CliRunner

from edge.errors import InputError
from training.cli import dispersion, simulate

SWEEP = "[sweep]\nlengths_mm = [3]\nangles_deg = [90]"


def run(module, *arguments):
    result = CliRunner().invoke(module.app, [*map(str, arguments), "--json"], catch_exceptions=False)
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_augment_writes_280_captures_for_the_healthy_case_and_4_for_a_crack(coupon_file, tmp_path):
    (written,) = run(simulate, coupon_file(more=SWEEP), "--out", tmp_path / "out", "--augment", "--jobs", 1)
    assert written["captures"] == len(list((tmp_path / "out").glob("case-*.csv"))) == 284


def test_draw_makes_a_picture_and_no_sweep(coupon_file, tmp_path):
    run(simulate, coupon_file(more=SWEEP), "--out", tmp_path / "out", "--draw", "--jobs", 1)
    (picture,) = (tmp_path / "out").iterdir()
    assert imread(picture)[..., :3].std() > 0.1


def test_dispersion_prints_each_frequency_and_plots_them(tmp_path):
    rows = run(dispersion, "--out", tmp_path / "curves.png", "--from-khz", 200, "--to-khz", 230, "--step-khz", 30)
    assert [row["frequency_khz"] for row in rows] == [200, 230]
    assert rows[1]["a0_group_m_s"] == pytest.approx(3047, abs=1)
    assert imread(tmp_path / "curves.png")[..., :3].std() > 0.1


def test_dispersion_names_the_kinds_of_picture_and_overwrites_no_other_file(coupon_file):
    specimen = coupon_file()
    with pytest.raises(InputError, match=r"ends in \.png"):
        run(dispersion, specimen, "--out", specimen)
    assert "[plate]" in specimen.read_text()
