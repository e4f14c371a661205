"""Joins the hosts of a command that runs on several."""

import argparse
from typing import Any

from rvos_jax.errors import InputError

# JAX ends all hosts if one waits this long for the others to finish.
_LONGEST_WAIT_SECONDS = 7 * 24 * 3600


def add_host_options(parser: argparse.ArgumentParser, description: str) -> None:
  hosts = parser.add_argument_group("several hosts", description)
  hosts.add_argument(
    "--num-hosts", type=int, metavar="N", help="split the videos N ways"
  )
  hosts.add_argument(
    "--host-index", type=int, metavar="I", help="this host's share, from 0"
  )
  hosts.add_argument(
    "--distributed",
    action="store_true",
    help="let jax.distributed find both, on a TPU pod or under Slurm",
  )


def host_share(args: argparse.Namespace) -> tuple[int, int]:
  """Returns this host's index, and the number of hosts."""
  import jax

  if args.distributed:
    start_distributed(
      instead="--num-hosts and --host-index",
      shutdown_timeout_seconds=_LONGEST_WAIT_SECONDS,
    )
  match args.host_index, args.num_hosts:
    case None, None:
      return jax.process_index(), jax.process_count()
    case int(index), int(count) if 0 <= index < count:
      return index, count
  raise InputError("pass both --num-hosts N and --host-index, from 0 to N - 1")


def start_distributed(*, instead: str, **options: Any) -> None:
  """Starts `jax.distributed`, or says which options to pass `instead`."""
  import jax

  try:
    jax.distributed.initialize(**options)
  except (ValueError, RuntimeError) as error:
    raise InputError(
      f"jax.distributed cannot start ({error}); pass {instead} instead"
    ) from error
