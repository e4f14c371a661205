"""The `rvos` command. Heavy imports wait until a command runs."""
