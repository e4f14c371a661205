"""Times each path beside its peer: `python -m benchmarks.speed --help`.

A row is any module here that defines `sides(options)`, which yields `Side`s.
Each side names a function that returns a `Measurement`, and gets a process to
itself. A row imports neither JAX nor PyTorch at its top: it is loaded by the
process that starts the sides, which has to leave the device to them.
"""
