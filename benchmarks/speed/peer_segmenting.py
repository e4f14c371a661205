"""transformers' OWL-ViT and `Sam2VideoModel` at their defaults, file to files.

It searches 8 key frames, prompts with the best box, tracks both ways and writes
a PNG for each frame.
"""

import pathlib
from collections.abc import Iterator

import numpy as np
import torch
import torchvision  # noqa: F401 (the processors need it)
import transformers
from PIL import Image

from benchmarks.speed.measuring import Measurement, seconds_since_start
from benchmarks.speed.peer_following import torch_device

_KEY_FRAMES = 8


def find(
  detector: str, frames: list[Image.Image], sentence: str, device: str
) -> tuple[int, list[float]]:
  model = transformers.OwlViTForObjectDetection.from_pretrained(detector)
  model.to(device)
  side = model.config.vision_config.image_size
  # Built here, since a folder of seeded weights has no processor's file.
  processor = transformers.OwlViTProcessor(
    transformers.OwlViTImageProcessor(size={"height": side, "width": side}),
    transformers.CLIPTokenizer.from_pretrained(detector),
  )
  length = model.config.text_config.max_position_embeddings
  candidates = []
  for index in sorted({*np.linspace(0, len(frames) - 1, _KEY_FRAMES).round()}):
    frame = frames[int(index)]
    inputs = processor(
      text=[[sentence]],
      images=frame,
      max_length=length,
      truncation=True,
      return_tensors="pt",
    )
    (found,) = processor.post_process_grounded_object_detection(
      model(**inputs.to(device)), threshold=-1, target_sizes=[frame.size[::-1]]
    )
    best = found["scores"].argmax()
    candidates.append(
      (found["scores"][best].item(), int(index), found["boxes"][best].tolist())
    )
  return max(candidates)[1:]


def track(
  tracker: str,
  frames: list[Image.Image],
  start: int,
  box: list[float],
  device: str,
) -> Iterator[tuple[int, np.ndarray]]:
  model = transformers.Sam2VideoModel.from_pretrained(tracker).to(device)
  size = {"height": model.image_size, "width": model.image_size}
  processor = transformers.Sam2VideoProcessor(
    transformers.Sam2ImageProcessor(size=size),
    transformers.Sam2VideoVideoProcessor(size=size),
  )
  session = processor.init_video_session(video=frames, inference_device=device)
  processor.add_inputs_to_inference_session(
    session, frame_idx=start, obj_ids=1, input_boxes=[[box]]
  )
  for reverse in (False, True):
    for output in model.propagate_in_video_iterator(
      session, start, reverse=reverse
    ):
      (masks,) = processor.post_process_masks(
        [output.pred_masks], original_sizes=[frames[0].size[::-1]]
      )
      yield output.frame_idx, masks[0, 0].cpu().numpy()


@torch.inference_mode()
def segment(
  *, video: str, sentence: str, out: str, models: dict[str, str], platform: str
) -> Measurement:
  device = torch_device(platform)
  paths = sorted(pathlib.Path(video).glob("*.jpg"))
  frames = [Image.open(path).convert("RGB") for path in paths]
  masks = pathlib.Path(out, "masks")
  masks.mkdir(parents=True)
  prompt = find(models["detector"], frames, sentence, device)
  first = None
  for index, mask in track(models["tracker"], frames, *prompt, device):
    first = first or seconds_since_start()
    Image.fromarray(mask).save(masks / f"{paths[index].stem}.png")
  seconds = seconds_since_start()
  return Measurement(
    seconds=seconds, cold_seconds=seconds, notes={"first mask, s": first}
  )
