"""TFDS builders for the benchmarks.

Importing `rvos_jax.data_prep.builders` registers them with TFDS. Reading data
that is already prepared needs no builder.
"""
