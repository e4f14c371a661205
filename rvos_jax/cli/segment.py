"""Segment the objects that sentences describe, in every frame of a video."""

import argparse
import contextlib
import pathlib
import sys

from rvos_jax.cli.method_options import add_method_options, build_segmenter
from rvos_jax.cli.prompt_options import add_prompt_options, build_prompts


def add_arguments(parser: argparse.ArgumentParser) -> None:
  parser.add_argument(
    "video", metavar="VIDEO", help="a video, a folder of frames or a picture"
  )
  add_prompt_options(parser)
  parser.add_argument(
    "--out",
    metavar="DIR",
    type=pathlib.Path,
    required=True,
    help="a new or empty folder for masks/, overlay.mp4 and result.json",
  )
  parser.add_argument(
    "--overwrite", action="store_true", help="replace an earlier result in DIR"
  )
  add_method_options(parser)


def run(args: argparse.Namespace) -> None:
  from rvos_jax.export import check_output, write_result
  from rvos_jax.video import open_video

  # Everything that can be refused is checked before a model loads.
  prompts = build_prompts(args)
  video = open_video(args.video)
  for prompt in prompts:
    prompt.check_fits(frames=len(video), height=video.height, width=video.width)
  check_output(args.out, overwrite=args.overwrite, source=video.source)

  segmenter = build_segmenter(args, progress=sys.stderr.isatty())
  with contextlib.closing(segmenter.stream(video, prompts)) as frames:
    objects = write_result(
      args.out,
      video,
      frames,
      settings=segmenter.settings,
      overwrite=args.overwrite,
    )
  for number, found in enumerate(objects, start=1):
    name = repr(found.sentence) if found.sentence else "marked object"
    outcome = (
      f"visible in {found.visible.sum()} of {len(video)} frames,"
      f" score {found.score:.2f}"
    )
    print(f"{number}. {name}: {outcome if found.found else 'not found'}")
  print(f"Wrote masks/, overlay.mp4 and result.json to {args.out}")
