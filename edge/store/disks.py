"""Telling a network drive from a local disk. SQLite's locks and syncs cannot be trusted on the first."""

import sys
from pathlib import Path

_NETWORK_SYSTEMS = {"nfs", "nfs4", "cifs", "smb3", "smbfs", "afs", "ceph", "fuse.sshfs", "fuse.glusterfs", "davfs"}
_DRIVE_REMOTE = 4


def on_network(folder: Path, mounts: Path = Path("/proc/mounts")) -> bool:
    folder = folder.resolve()
    if sys.platform == "win32":
        import ctypes

        return ctypes.windll.kernel32.GetDriveTypeW(folder.anchor) == _DRIVE_REMOTE
    if not mounts.exists():
        return False
    rows = (line.split() for line in mounts.read_text(encoding="utf-8", errors="replace").splitlines())
    systems = {Path(point.replace("\\040", " ")): system for _, point, system, *_ in rows}
    return next((systems[each] for each in (folder, *folder.parents) if each in systems), None) in _NETWORK_SYSTEMS
