"""Fitting and scoring the Ridge model of crack depth."""
