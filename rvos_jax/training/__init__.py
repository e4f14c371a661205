"""One train loop for every network, and a small task for each."""
