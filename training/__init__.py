"""Offline work: simulation, training, evaluation and export."""
