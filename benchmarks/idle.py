"""What `crackwatch run` costs while the rig cycles, with the settings that `init` writes and an emulator's socket."""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psutil

from edge.settings.template import write_template


@contextmanager
def command(*arguments):
    program = [sys.executable, "-c", "from edge.cli.main import main; main()", *arguments]
    with subprocess.Popen(program, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=45, help="a block of cycles lasts 62")
    seconds = parser.parse_args().seconds
    with (
        tempfile.TemporaryDirectory() as folder,
        command("emulate", "--port", "socket://127.0.0.1:0", "--speed", "1") as emulator,
    ):
        file = write_template(Path(folder) / "rig.toml", re.search(r"socket://[\d.:]+", emulator.stdout.readline())[0])
        with command("run", str(file), "--json") as run:
            next(line for line in run.stdout if "state" in json.loads(line))
            time.sleep(5)
            process = psutil.Process(run.pid)
            before = sum(process.cpu_times()[:2])
            time.sleep(seconds)
            share = (sum(process.cpu_times()[:2]) - before) / seconds
            print(f"idle CPU: {share:.2%} of a core over {seconds:g} s (target under 1 %)")
            print(f"memory: {process.memory_info().rss / 1e6:.0f} MB (target under 150)")


if __name__ == "__main__":
    main()
