"""Finite-element Lamb waves in a plate with holes and cracks."""
