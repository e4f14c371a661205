"""Package layout. Metadata and dependencies are in pyproject.toml."""

import setuptools

# These stand at the top of the repository but install inside the package, so
# that they claim no generic name on the user's import path.
_INSIDE = {"rvos_jax.configs": "configs", "rvos_jax.data_prep": "data_prep"}

setuptools.setup(
  packages=[*setuptools.find_packages(include=["rvos_jax*"]), *_INSIDE],
  package_dir=_INSIDE,
  package_data={"rvos_jax": ["py.typed"]},
)
