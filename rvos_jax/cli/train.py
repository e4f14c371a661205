"""Train a network, or resume its training."""

import argparse
import re

from rvos_jax.cli.hosts import start_distributed
from rvos_jax.errors import InputError

_OVERRIDE = re.compile(r"--config\.([\w.]+)=(.*)", re.DOTALL)
_BY_HAND = "--coordinator IP:PORT, --num-hosts N and --host-index (0 to N - 1)"


def add_arguments(parser: argparse.ArgumentParser) -> None:
  parser.add_argument(
    "config", metavar="CONFIG", help="a config file, or a packaged one's name"
  )
  parser.add_argument(
    "--workdir",
    required=True,
    metavar="DIR",
    help="a folder or gs:// path for checkpoints and logs; a run resumes here",
  )
  parser.epilog = "--config.KEY=VALUE overrides any key of the config."
  parser.set_defaults(overrides=[])
  hosts = parser.add_argument_group(
    "several hosts", "Run the same command on each, with one shared --workdir."
  )
  how = hosts.add_mutually_exclusive_group()
  how.add_argument(
    "--distributed",
    action="store_true",
    help="let jax.distributed find the hosts, on a TPU pod or under Slurm",
  )
  how.add_argument(
    "--coordinator", metavar="IP:PORT", help="elsewhere: where host 0 listens"
  )
  hosts.add_argument(
    "--num-hosts", type=int, metavar="N", help="with --coordinator"
  )
  hosts.add_argument(
    "--host-index", type=int, metavar="I", help="with --coordinator; from 0"
  )


def run(args: argparse.Namespace) -> None:
  overrides = dict(map(_parse_override, args.overrides))
  # First, since nothing may touch a device before the hosts have joined.
  _join_hosts(args)

  from rvos_jax.runtime import enable_compilation_cache
  from rvos_jax.training.config import load_task

  task = load_task(args.config, overrides)

  from rvos_jax.training.loop import train

  enable_compilation_cache()
  if train(task, args.workdir) < task.num_steps:
    raise KeyboardInterrupt  # an unfinished run must not look like a success


def _parse_override(argument: str) -> tuple[str, str]:
  if not (match := _OVERRIDE.fullmatch(argument)):
    raise InputError(f"{argument} is neither an option nor --config.KEY=VALUE")
  return match[1], match[2]


def _join_hosts(args: argparse.Namespace) -> None:
  match args.coordinator, args.num_hosts, args.host_index:
    case None, None, None:
      if args.distributed:
        start_distributed(instead=_BY_HAND)
    case str(address), int(count), int(index) if (
      re.fullmatch(r".+:\d+", address) and 0 <= index < count
    ):
      start_distributed(
        instead="an address of host 0 with a free port",
        coordinator_address=address,
        # By default it would listen on every interface.
        coordinator_bind_address=address,
        num_processes=count,
        process_id=index,
        cluster_detection_method="deactivate",
      )
    case _:
      raise InputError(f"pass all of {_BY_HAND}")
