"""The thread that watches one rig, and how an operator talks to it."""
