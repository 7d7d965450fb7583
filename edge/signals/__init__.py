"""Stateless preparation of captures."""
