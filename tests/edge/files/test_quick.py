import random

import numpy as np
import pytest

from edge.files.cells import to_number
from edge.files.quick import quick_numbers

pytest.importorskip("simdjson")


@pytest.mark.parametrize("form", ["{!r}", "{:.6e}", "{:+.5E}", "{:.18e}", "{:12.6f}", "{:.0f}"])
@pytest.mark.parametrize("separator", ",;\t")
def test_what_instruments_write_takes_the_quick_way_to_the_same_doubles(form, separator):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(300, 2)) * 10.0 ** rng.integers(-9, 9, (300, 2))
    cells = [[form.format(value) for value in row] for row in values.tolist()]
    text = "\n".join(separator.join([first, "", second, ""]) for first, second in cells)
    found = quick_numbers(text, separator, [0, 2], 4)
    np.testing.assert_array_equal(found, [[float(cell) for cell in row] for row in cells])


@pytest.mark.parametrize("seed", range(10))
def test_whatever_is_accepted_is_what_python_makes_of_each_cell(seed):
    draw, accepted = random.Random(seed), 0
    pieces = [
        "1",
        "0",
        ".",
        "-",
        "+",
        "e",
        " ",
        "NA",
        "N",
        "[",
        "]",
        ",",
        "\n",
        '"',
        "true",
        "1.234567890123456789e-05",
    ]
    for _ in range(400):
        odd = "".join(draw.choices(pieces, k=draw.randint(0, 3)))
        cells = [draw.choice(["+1.5", "2e-3", "NA", "-1.234567890123456789e+01"]) for _ in range(6)]
        cells[draw.randrange(6)] = odd
        text = "{},{},{}\n{},{},{}".format(*cells)
        if (found := quick_numbers(text, ",", range(3), 3)) is not None:
            accepted += 1
            np.testing.assert_array_equal(found.ravel(), np.array(list(map(to_number, cells)), float))
    assert accepted > 20
