"""Trained models as the runtime loads them."""
