"""TFDS builders for the benchmarks."""
