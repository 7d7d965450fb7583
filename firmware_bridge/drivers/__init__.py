"""Drivers: one for each kind of acquisition unit."""
