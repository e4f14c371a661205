"""Counts a fusion network's multiply-adds for one frame and one sentence.

  python benchmarks/fusion_cost.py

It traces the network and runs nothing. As in the supplement, the input is three
frames, and only matrix products and convolutions count. XLA's own estimate
would count a loop's body once.
"""

import dataclasses
import math

import jax
import jax.numpy as jnp
from flax import nnx
from jax.extend.core import jaxprs_in_params

from rvos_jax.models.fusion import Fusion, FusionConfig, Inputs


def multiply_adds(function, *arguments):
  return _count(jax.make_jaxpr(function)(*arguments).jaxpr)


def _count(jaxpr):
  total = 0
  for equation in jaxpr.eqns:
    name, params = equation.primitive.name, equation.params
    if name == "dot_general":
      (summed, _), _ = params["dimension_numbers"]
      shape = equation.invars[0].aval.shape
      terms = math.prod(shape[axis] for axis in summed)
    elif name == "conv_general_dilated":
      terms = math.prod(equation.invars[1].aval.shape[:-1])
    else:
      inner = sum(map(_count, jaxprs_in_params(params)))
      total += inner * (params["length"] if name == "scan" else 1)
      continue
    total += terms * equation.outvars[0].aval.size
  return total


def costs(config):
  """Of a whole pass; and in a video, of each frame and each sentence on it."""
  model = nnx.eval_shape(lambda: Fusion(config, rngs=nnx.Rngs(0)))
  model.eval()
  clip = jnp.zeros((1, 3, config.size, config.size, 3), jnp.uint8)
  ids = jnp.zeros((1, config.text.length), int)
  tokens, canvases = (ids, ids == 0), (clip[:, 0], clip[:, 0])
  frame = jax.eval_shape(Fusion.encode_frame, model, *canvases)
  sentence = jax.eval_shape(Fusion.encode_sentence, model, *tokens)
  inputs = Inputs(clip, clip, *tokens)
  return {
    "whole": multiply_adds(Fusion.__call__, model, inputs),
    "frame": multiply_adds(Fusion.encode_frame, model, *canvases),
    "sentence": multiply_adds(Fusion.predict, model, *[frame] * 3, sentence),
  }


def main():
  # The alignment head runs in training only.
  full = FusionConfig(use_alignment=False)
  still = dataclasses.replace(full, use_motion=False)
  for name, config in (("full", full), ("without motion", still)):
    figures = (f"{k} {v / 1e9:.2f} G" for k, v in costs(config).items())
    print(f"{name}:", ", ".join(figures))


if __name__ == "__main__":
  main()
