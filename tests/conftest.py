import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of public measurements."""
    folder = os.environ.get("CRACKWATCH_DATA")
    if not folder:
        pytest.skip("CRACKWATCH_DATA does not name the folder of public measurements")
    return Path(folder).resolve()
