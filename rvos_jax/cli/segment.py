"""Segment the objects that sentences describe, in every frame of a video."""

import argparse
import contextlib
import pathlib
import sys
import textwrap
from typing import TYPE_CHECKING

from rvos_jax.cli.method_options import add_method_options, build_segmenter
from rvos_jax.cli.prompt_options import add_prompt_options, build_prompts
from rvos_jax.errors import InputError

if TYPE_CHECKING:
  from rvos_jax.results import ObjectResult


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
  parser.add_argument(
    "--explain",
    action="store_true",
    help="print how each sentence was read, and draw its best candidates",
  )
  add_method_options(parser)


def run(args: argparse.Namespace) -> None:
  from rvos_jax.export import check_output, write_result
  from rvos_jax.video import open_video

  # Everything that can be refused is checked before a model loads.
  prompts = build_prompts(args)
  if args.explain and args.method != "tracker":
    raise InputError("--explain needs the method 'tracker'")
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
      explain=args.explain,
    )
  for number, found in enumerate(objects, start=1):
    name = repr(found.sentence) if found.sentence else "marked object"
    print(f"{number}. {name}: {_outcome(found)}")
    for explanation in found.explanations if args.explain else ():
      print(textwrap.indent(str(explanation), "   "), end="\n\n")
  is_explained = args.explain and any(each.explanations for each in objects)
  extra = ", explanation.png" * is_explained
  print(f"Wrote masks/, overlay.mp4{extra} and result.json to {args.out}")


def _outcome(found: "ObjectResult") -> str:
  if not found.found:
    hint = "; --assume-present takes the best match anyway"
    return "not found" + hint * (not found.tracks and bool(found.explanations))
  parts = [f"visible in {found.visible.sum()} of {len(found.visible)} frames"]
  if len(found.tracks) > 1:
    parts.append(f"{len(found.tracks)} tracks")
  parts.append(f"score {found.score:.2f}")
  parts += [
    f"no {each.name} found"
    for each in found.explanations
    if not any(alternative.is_chosen for alternative in each.alternatives)
  ]
  return ", ".join(parts)
