"""What a test leaves behind: a folder with one SQLite database a rig."""
