"""From a sentence to a box on one frame."""
