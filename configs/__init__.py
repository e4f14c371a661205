"""Training configs, which `rvos train` finds by their file names."""
