"""The crackwatch command."""
