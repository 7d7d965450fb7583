"""File names in a manifest that may have been typed on another machine."""

import os
import re
import unicodedata
from itertools import takewhile
from pathlib import Path

_WINDOWS_ROOT = re.compile(r"[A-Za-z]:/|//")


def locate(names: list[str], folder: Path) -> list[str]:
    """Where each name points. Absolute Windows names that lead nowhere are taken to have moved with the manifest."""
    names = [name.strip('"').replace("\\", "/") for name in names]
    foreign = [name for name in names if _WINDOWS_ROOT.match(name)]
    root = ""
    if foreign and not (os.name == "nt" and any(Path(name).exists() for name in foreign[:20])):
        root = _old_folder(foreign, folder)
    return [
        name if _WINDOWS_ROOT.match(name) and not root else os.path.join(folder, name.removeprefix(root))  # noqa: PTH118
        for name in names
    ]


def _old_folder(names: list[str], folder: Path) -> str:
    """The shortest beginning, common to all the names, without which they lead to files in `folder`."""
    levels = zip(*(name.split("/")[:-1] for name in names), strict=False)
    parts = [level[0] for level in takewhile(lambda level: len(set(level)) == 1, levels)]
    roots = ("/".join(parts[:count]) + "/" for count in range(1, len(parts) + 1))
    return next(
        (
            root
            for root in roots
            if root.strip("/") and any(_is_there(existing(folder / name.removeprefix(root))) for name in names[:20])
        ),
        "",
    )


def existing(file: Path) -> Path:
    """The file, or the only one that Windows and macOS would take for it: in another letter case or Unicode form."""
    if _is_there(file) or file.parent == file or len(file.parts) > 64:
        return file
    folder = existing(file.parent)
    try:
        alike = [each for each in folder.iterdir() if _folded(each.name) == _folded(file.name)]
    except (OSError, ValueError):
        return file
    return alike[0] if len(alike) == 1 else file


def _is_there(file: Path) -> bool:
    return os.path.exists(file)  # noqa: PTH110  Path.exists raises on a name that is too long


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
