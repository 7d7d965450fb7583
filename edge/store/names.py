"""A rig's name is also the name of its files, on any system."""

RIG_NAME = r"\w([\w .-]{0,62}\w)?"
