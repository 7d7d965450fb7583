"""Drivers that need the edge's file readers."""
