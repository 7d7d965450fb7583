"""LabVIEW, Abaqus and COMSOL text."""

import random

import numpy as np
import pytest

from edge.errors import InputError
from edge.files.captures import read_recording

UNEVEN = np.append(0, np.cumsum(np.random.default_rng(0).uniform(0.5, 1.5, 199))) * 1e-7
EVEN = np.arange(200) * 1e-7


def wave(time_s):
    return np.sin(2 * np.pi * 230e3 * time_s)


def check(recording, gains):
    """Each channel is the wave times its gain, wherever the reader says that its samples are."""
    assert list(recording.channels) == list(gains)
    for name, gain in gains.items():
        capture = recording.capture(name)
        assert len(capture.volts) >= 190
        time_s = capture.start_s + np.arange(len(capture.volts)) / capture.sample_rate_hz
        np.testing.assert_allclose(capture.volts, gain * wave(time_s), atol=3e-4 * abs(gain))


def lvm(x_columns="One", starts=(0,), rows=200, separator="Tab", step="1.000000E-7"):
    text = f"LabVIEW Measurement\t\nSeparator\t{separator}\nDecimal_Separator\t.\nX_Columns\t{x_columns}\n"
    text += "***End_of_Header***\t\n"
    for start in starts:
        text += (
            f"\t\t\nChannels\t2\t\t\nSamples\t{rows}\t{rows}\t\nY_Unit_Label\tVolts\tmV\t\nX_Dimension\tTime\tTime\t\n"
            f"X0\t{start:E}\t{start:E}\t\nDelta_X\t{step}\t{step}\t\n***End_of_Header***\t\t\t\nX_Value\ta\tb\tComment\n"
        )
        for index, t in enumerate(start + EVEN[:rows]):
            x = f"{t:.6f}" * (x_columns == "One")
            text += f"{x}\t{wave(t):.6f}\t{500 * wave(t):.6f}" + "\tall well" * (index == 3) + "\n"
    return text.replace("\t", ",") if separator == "Comma" else text


SPECIAL = "***Start_Special***\nPacket_Notes\n\t\nanything\n***End_Special***\nX0"
LABVIEW = [
    lvm(),
    lvm("No") + "\n\n",
    lvm(separator="Comma"),
    lvm("No").replace(".", ",").replace("\n", "\r\n"),
    lvm("No", starts=(0, 1e-5), rows=100),
    lvm().replace("X0", SPECIAL),
]


@pytest.mark.parametrize("text", LABVIEW, ids=range(len(LABVIEW)))
def test_labview_files_read_and_leave_no_pickle(saved, text, tmp_path):
    check(read_recording(saved(text, "a.lvm")), {"a": 1, "b": 0.5})
    assert [file.name for file in tmp_path.iterdir()] == ["a.lvm"]


def test_labview_segments_that_start_again_are_not_joined(saved):
    check(read_recording(saved(lvm(starts=(0, 0)))), {"a": 1, "b": 0.5, "a #2": 1, "b #2": 0.5})


def test_labviews_default_step_is_no_rate(saved):
    assert read_recording(saved(lvm("No", step="1.000000"))).sample_rate_hz is None


def report(header, rows):
    def lines(rows):
        return "".join(
            " " * 8 + "".join(f"{c:^19}" if isinstance(c, str) else f"{c:^19.6E}" for c in row) + "\n" for row in rows
        )

    return f"\n{lines(header)}\n{lines(rows)}\n\n"


WRAPPED = report(
    [["", "EPOT PI: PZT-1 N:", "U:U3 PI: PLATE-1"], ["X", "42", "N: 7"]],
    zip(UNEVEN, wave(UNEVEN), 2 * wave(UNEVEN), strict=True),
)


def test_abaqus_names_are_unwrapped_and_steps_resampled(saved):
    text = WRAPPED + "  MINIMUM   -1.   -2.\n  AT X =  3.2E-06  3.2E-06\n\n  TOTAL  1.  2.\n"
    check(read_recording(saved(text, "a.rpt")), {"EPOT PI: PZT-1 N: 42": 1, "U:U3 PI: PLATE-1 N: 7": 2})


def test_abaqus_curves_with_their_own_times_share_one_grid(saved):
    tables = report([["X", "a"]], zip(UNEVEN, wave(UNEVEN), strict=True)) + report(
        [["X", "b"]], zip(EVEN, -wave(EVEN), strict=True)
    )
    mixed = [(t, wave(t), "NoValue") for t in UNEVEN[1:]] + [(t, "NoValue", -wave(t)) for t in EVEN[1:]] + [(0, 0, 0)]
    for text in (tables, report([["X", "a", "b"]], sorted(mixed, key=lambda row: row[0]))):
        recording = read_recording(saved(text, "a.rpt"))
        check(recording, {"a": 1, "b": -1})
        assert recording.rate("a") == recording.rate("b")


def test_a_long_run_of_no_value_stays_a_gap(saved):
    rows = [(t, wave(t), "NoValue" if 50 <= index < 80 else 1.0) for index, t in enumerate(UNEVEN)]
    recording = read_recording(saved(report([["X", "a", "b"]], rows), "a.rpt"))
    assert len(recording.signal("a")) >= 199
    with pytest.raises(InputError, match="line 54: channel b has a gap"):
        recording.signal("b")


def comsol(heading, rows, separator=None):
    cells = ([f"{cell:.16G}" for cell in row] for row in rows)
    lines = (separator.join(row) if separator else "".join(f"{cell:<25}" for cell in row) for row in cells)
    return "% Model:   a.mph\n% Version:   COMSOL 6.2.0.290\n% Table:   Probe Table 1\n% " + "\n".join(
        [heading, *lines]
    )


PROBES = ["Electric potential (mV), Point Probe 1", "Displacement field, Z component (m)"]
PROBED = np.column_stack([UNEVEN * 1e6, 1e3 * wave(UNEVEN), 1e-9 * wave(UNEVEN)])
COMSOL = [
    (comsol(f"Time (µs)        {PROBES[0]} {PROBES[1]}", PROBED), {PROBES[0]: 1, PROBES[1]: 1e-9}),
    (comsol(f'Time (µs),"{PROBES[0]}","{PROBES[1]}"', PROBED, ","), {PROBES[0]: 1, PROBES[1]: 1e-9}),
    (
        comsol("a (mm)   Time (s)   u", [(a, t, a * wave(t)) for a in (1, 2) for t in EVEN]),
        {"u a=1": 1, "u a=2": 2},
    ),
    (comsol("X   Height", [(t, a * wave(t)) for a in (1, 2) for t in UNEVEN]), {"Height": 1, "Height #2": 2}),
    (
        comsol(
            "X    Y    " + " ".join(f"V (V) @ t={t:.6G}" for t in EVEN), [(x, 0.5, *x * wave(EVEN)) for x in (1, 2)]
        ),
        {"V (V) at (1, 0.5)": 1, "V (V) at (2, 0.5)": 2},
    ),
]


@pytest.mark.parametrize(("text", "gains"), COMSOL, ids=["table", "csv", "sweep", "plot", "points"])
def test_comsol_exports_read(saved, text, gains):
    check(read_recording(saved(text, "a.txt")), gains)


@pytest.mark.parametrize("seed", range(20))
def test_damage_gives_a_message_or_a_record_and_never_a_crash(saved, seed):
    draw = random.Random(seed)
    for text in [*LABVIEW, WRAPPED, *(text for text, _ in COMSOL)]:
        damaged = bytearray(text.encode()[: draw.choice([150, 400, 900, None])])
        for _ in range(draw.randint(1, 4)):
            at = draw.randrange(20, len(damaged) + 21) % len(damaged)
            damaged[at : at + draw.choice([0, 1, 30])] = draw.choice([b"\t", b"\n", b"\n\n", b"x", b"E999", b"-", b" "])
        try:
            assert read_recording(saved(bytes(damaged))).channels
        except InputError as error:
            assert "file.csv" in str(error)
