import pytest
from typer.testing import CliRunner

from edge.cli.program import assemble


@pytest.mark.parametrize(
    ("arguments", "rig"),
    [
        (["raised the gain in rig.toml"], "rig.toml"),
        (["--who", "frame 2.toml", "seen"], "rig.toml"),
        (["--who", "Ada", "frame 2.toml", "seen"], "frame 2.toml"),
    ],
)
def test_only_a_settings_file_is_taken_for_the_rig(tmp_path, monkeypatch, arguments, rig):
    def run(*words):
        return CliRunner().invoke(assemble("edge.cli", ""), words, catch_exceptions=False).output

    monkeypatch.chdir(tmp_path)
    for file in ("rig.toml", "frame 2.toml"):
        run("init", file, "--port", "unused")
        run("specimen", "start", file, "S1")
    run("specimen", "note", *arguments)
    assert arguments[-1] in run("specimen", "log", rig)
