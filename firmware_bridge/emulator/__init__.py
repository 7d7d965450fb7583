"""An acquisition unit, rig and specimen in software."""
