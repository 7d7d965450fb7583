"""rig.toml: read once into frozen, typed settings."""
