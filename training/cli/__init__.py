"""The crackwatch-train command."""
