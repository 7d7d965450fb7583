"""The public Python interface of crackwatch."""
