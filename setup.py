"""Package layout. Metadata and dependencies are in pyproject.toml."""

import setuptools

# data_prep/ stands at the top of the repository but installs inside the
# package, so that it claims no generic name on the user's import path.
setuptools.setup(
  packages=[
    *setuptools.find_packages(include=["rvos_jax*"]),
    "rvos_jax.data_prep",
  ],
  package_dir={"rvos_jax.data_prep": "data_prep"},
  package_data={"rvos_jax": ["py.typed"]},
)
