"""From a prompt on one frame to a mask on every frame, with SAM 2.1."""
