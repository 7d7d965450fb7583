"""The rig as the monitor sees it: holds, load, cycles and lines."""
