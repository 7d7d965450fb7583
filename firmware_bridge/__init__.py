"""Bytes to captures: the protocol, unit drivers, rig signals and the emulated unit."""
