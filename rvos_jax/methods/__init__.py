"""Ways to turn a video and prompts into masks, frame by frame."""
