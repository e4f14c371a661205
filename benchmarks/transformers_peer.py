"""The peer: transformers' OWL-ViT and `Sam2VideoModel`, at their defaults.

    python benchmarks/transformers_peer.py FRAMES SENTENCE OUT

It searches 8 key frames, prompts with the best box, tracks both ways and
writes a PNG for each frame. It needs torch, torchvision and transformers.
"""

import pathlib
import sys

import numpy as np
import torch
import transformers
from PIL import Image

DETECTOR = "google/owlvit-base-patch32"
TRACKER = "facebook/sam2.1-hiera-tiny"


def find(frames, sentence, device):
  processor = transformers.OwlViTProcessor.from_pretrained(DETECTOR)
  model = transformers.OwlViTForObjectDetection.from_pretrained(DETECTOR)
  model.to(device)
  candidates = []
  for index in np.linspace(0, len(frames) - 1, 8).round().astype(int).tolist():
    inputs = processor(
      text=[[sentence]], images=frames[index], return_tensors="pt"
    )
    (found,) = processor.post_process_grounded_object_detection(
      model(**inputs.to(device)),
      threshold=0,
      target_sizes=[frames[index].size[::-1]],
    )
    best = found["scores"].argmax()
    candidates.append(
      (found["scores"][best].item(), index, found["boxes"][best].tolist())
    )
  return max(candidates)[1:]


def track(frames, start, box, device):
  processor = transformers.Sam2VideoProcessor.from_pretrained(TRACKER)
  model = transformers.Sam2VideoModel.from_pretrained(TRACKER).to(device)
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
def main(folder, sentence, out):
  device = "cuda" if torch.cuda.is_available() else "cpu"
  paths = sorted(pathlib.Path(folder).glob("*.jpg"))
  frames = [Image.open(path).convert("RGB") for path in paths]
  masks = pathlib.Path(out) / "masks"
  masks.mkdir(parents=True)
  for index, mask in track(frames, *find(frames, sentence, device), device):
    Image.fromarray(mask).save(masks / f"{paths[index].stem}.png")


if __name__ == "__main__":
  main(*sys.argv[1:])
