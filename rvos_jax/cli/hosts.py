"""Joins the hosts of a command that runs on several."""

from typing import Any

from rvos_jax.errors import InputError


def start_distributed(*, instead: str, **options: Any) -> None:
  """Starts `jax.distributed`, or says which options to pass `instead`."""
  import jax

  try:
    jax.distributed.initialize(**options)
  except (ValueError, RuntimeError) as error:
    raise InputError(
      f"jax.distributed cannot start ({error}); pass {instead} instead"
    ) from error
