"""The models that ship with crackwatch."""
