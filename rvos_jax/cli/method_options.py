"""The options that choose a method, shared by the commands that run one."""

import argparse
from typing import TYPE_CHECKING

from rvos_jax import presets

if TYPE_CHECKING:
  from rvos_jax.segmenter import Segmenter


def add_method_options(parser: argparse.ArgumentParser) -> None:
  group = parser.add_argument_group("method")
  group.add_argument(
    "--method",
    choices=presets.METHODS,
    default="tracker",
    help="how masks are made (default: %(default)s)",
  )
  group.add_argument(
    "--preset",
    choices=presets.PRESETS,
    default="default",
    help="'exact' is SAM 2.1's reference computation, several times slower",
  )
  group.add_argument(
    "--detector",
    metavar="MODEL",
    default=presets.DETECTOR,
    help="an OWL-ViT, by hub name or folder (default: %(default)s)",
  )
  group.add_argument(
    "--tracker",
    metavar="MODEL",
    default=presets.TRACKER,
    help="a SAM 2.1, by hub name or folder (default: %(default)s)",
  )
  group.add_argument(
    "--dtype",
    choices=presets.DTYPES,
    help="for matrix products (default: bfloat16 where it is native)",
  )
  group.add_argument(
    "--checkpoint",
    metavar="DIR",
    help="trained weights, for methods that need them ('tracker' does not)",
  )


def build_segmenter(args: argparse.Namespace, *, progress: bool) -> "Segmenter":
  from rvos_jax.segmenter import Segmenter

  return Segmenter(
    method=args.method,
    preset=args.preset,
    detector=args.detector,
    tracker=args.tracker,
    checkpoint=args.checkpoint,
    dtype=args.dtype,
    progress=progress,
  )
