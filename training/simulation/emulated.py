"""Rebuilds the tables that the emulator plays: python -m training.simulation.emulated"""

from dataclasses import replace
from pathlib import Path

import numpy as np

from firmware_bridge import emulator
from training.simulation.randomised import random_tables
from training.simulation.specimen import load_specimen

# No model is trained on this seed or this mesh.
SEED = 9001
MESH = 1.15


def rebuild(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for number, table in enumerate(random_tables(load_specimen("centre-hole"), 12, SEED, MESH, solves=4)):
        step = 2 ** (np.floor(np.log2(np.abs(table.near).max())) - 12)  # coarser numbers compress to half the size
        near, far = (np.round(records / step) * step for records in (table.near, table.far))
        replace(table, near=near, far=far).save(folder / f"path-{number:02}.npz")


if __name__ == "__main__":
    rebuild(Path(emulator.__file__).parent / "specimens")
