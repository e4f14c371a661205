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
    help="an OWL-ViT or OWLv2, by hub name or folder (default: %(default)s)",
  )
  group.add_argument(
    "--matcher",
    metavar="MODEL",
    default=presets.MATCHER,
    help="a SigLIP for a second opinion, or 'none' (default: %(default)s)",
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
    help="for matrix products (default: the fastest on the device)",
  )
  group.add_argument(
    "--batch-size",
    metavar="N",
    type=int,
    help="the most tracks in one step: 1, 4, 8 or 16 (default: 1 on a CPU, else"
    " 16)",
  )
  group.add_argument(
    "--checkpoint",
    metavar="DIR",
    help="a work folder of rvos train, for --method refiner or fusion",
  )
  group.add_argument(
    "--flow",
    metavar="SOURCE",
    help="'dis', a .pth file of torchvision's RAFT, or a folder of .flo files"
    " (default: what the checkpoint was trained with)",
  )
  group = parser.add_argument_group("refiner")
  group.add_argument(
    "--proposals",
    metavar="PATH",
    help="another grounder's boxes: a JSON file, or a folder of <video>.json",
  )
  group.add_argument(
    "--fine-tune-steps",
    metavar="N",
    type=int,
    default=presets.RefinerOptions.fine_tune_steps,
    help="on the frame of a given mask (default: %(default)s)",
  )
  group.add_argument(
    "--no-temporal-consistency",
    action="store_true",
    help="take each frame's best box by itself",
  )
  group.add_argument(
    "--no-augment",
    action="store_true",
    help="do not average over scales and mirror images",
  )
  group = parser.add_argument_group("fusion")
  group.add_argument(
    "--half-of-maximum",
    action="store_true",
    help="keep pixels above half of each frame's highest probability, as the"
    " paper does, and not above 0.5; no mask is then empty",
  )


def build_segmenter(args: argparse.Namespace, *, progress: bool) -> "Segmenter":
  from rvos_jax.segmenter import Segmenter

  is_fusion = args.method == "fusion"
  return Segmenter(
    method=args.method,
    preset=args.preset,
    detector=args.detector,
    matcher=None if args.matcher == "none" else args.matcher,
    tracker=args.tracker,
    checkpoint=args.checkpoint,
    refiner=presets.RefinerOptions(
      proposals=args.proposals,
      flow=None if is_fusion else args.flow,
      temporal_consistency=not args.no_temporal_consistency,
      augment=not args.no_augment,
      fine_tune_steps=args.fine_tune_steps,
    ),
    fusion=presets.FusionOptions(
      flow=args.flow if is_fusion else None,
      half_of_maximum=args.half_of_maximum,
    ),
    dtype=args.dtype,
    batch_size=args.batch_size,
    progress=progress,
  )
