import re
import subprocess
import sys
from pathlib import Path

import crackwatch


def test_every_name_is_there_and_in_the_manual():
    manual = (Path(__file__).parents[3] / "docs/python.md").read_text("utf-8")
    for name in crackwatch.__all__:
        assert getattr(crackwatch, name).__name__ == name
        assert re.search(rf"\b{name}\b", manual), name
    assert not hasattr(crackwatch, "Monitor")


def test_a_script_that_asks_for_a_status_waits_for_no_numpy():
    script = "import sys; from crackwatch import open_store, rig_status; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
