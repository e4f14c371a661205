"""transformers' PyTorch models: small random ones, and how to run any."""

import json
import string

import numpy as np
import tokenizers
import torch
import transformers
from tokenizers.pre_tokenizers import ByteLevel
from transformers.image_utils import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from transformers.models.sam2_video.modeling_sam2_video import (
  Sam2VideoInferenceSession,
)

TINY_SIZE = 128


def _randomise(model, seed):
  """Leaves no tensor at a zero or one that would hide a wiring mistake."""
  torch.manual_seed(seed)
  for name, tensor in model.named_parameters():
    spread = tensor[0].numel() ** -0.5 if tensor.ndim > 1 else 0.2
    is_norm = "norm" in name.lower() and name.endswith("weight")
    tensor.data = torch.randn_like(tensor) * spread + is_norm
  return model.eval()


def save_tiny_owlvit(folder, family="OwlViT"):
  """`family` may also be "Owlv2"."""
  letters = sorted(ByteLevel.alphabet())
  tokens = [*letters, *(f"{letter}</w>" for letter in letters)]
  tokens += ["<|startoftext|>", "<|endoftext|>"]
  tower = {"num_hidden_layers": 2, "num_attention_heads": 2}
  config = getattr(transformers, f"{family}Config")(
    text_config=tower
    | {"hidden_size": 16, "intermediate_size": 24, "vocab_size": len(tokens)},
    vision_config=tower
    | {"hidden_size": 32, "intermediate_size": 48}
    | {"image_size": 96, "patch_size": 16},
    projection_dim=16,
  )
  model = getattr(transformers, f"{family}ForObjectDetection")(config)
  _randomise(model, seed=0).save_pretrained(folder)
  vocabulary = {token: index for index, token in enumerate(tokens)}
  (folder / "vocab.json").write_text(json.dumps(vocabulary))
  (folder / "merges.txt").write_text("#version: 0.2\n")
  return folder


def save_tiny_siglip(folder):
  """Reads 32 pixels in patches of 8, and 64 tokens of one letter each."""
  tokens = ["<pad>", "<eos>", "<bos>", "<unk>", "<mask>", "▁"]
  tokens += string.ascii_lowercase + string.digits + string.punctuation
  tower = {"num_hidden_layers": 2, "num_attention_heads": 2}
  tower |= {"hidden_size": 16, "intermediate_size": 24}
  special = {"pad_token_id": 0, "eos_token_id": 1, "bos_token_id": 2}
  config = transformers.SiglipConfig(
    text_config=tower | special | {"vocab_size": len(tokens)},
    vision_config=tower | {"image_size": 32, "patch_size": 8},
  )
  _randomise(transformers.SiglipModel(config), seed=3).save_pretrained(folder)
  tokenizer = transformers.GemmaTokenizer(
    vocab={token: index for index, token in enumerate(tokens)},
    padding_side="right",
  )
  tokenizer.backend_tokenizer.post_processor = (
    tokenizers.processors.TemplateProcessing(
      single="$A <eos>", special_tokens=[("<eos>", 1)]
    )
  )
  tokenizer.save_pretrained(folder)
  return folder


def save_tiny_bert(folder):
  letters = string.ascii_lowercase + string.digits
  tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", "dog", "man"]
  tokens += [*letters, *string.punctuation, *(f"##{c}" for c in letters)]
  config = transformers.BertConfig(
    vocab_size=len(tokens),
    hidden_size=16,
    intermediate_size=24,
    num_hidden_layers=2,
    num_attention_heads=2,
    max_position_embeddings=32,
  )
  _randomise(transformers.BertModel(config), seed=2).save_pretrained(folder)
  (folder / "vocab.txt").write_text("\n".join(tokens))
  return folder


def save_tiny_sam2(folder):
  width, grid = 128, TINY_SIZE // 16
  config = transformers.Sam2VideoConfig(
    vision_config={
      "backbone_config": {
        "model_type": "sam2_hiera_det_model",
        "hidden_size": 8,
        "embed_dim_per_stage": [8, 16, 32, 64],
        "blocks_per_stage": [1, 1, 3, 2],
        "global_attention_blocks": [4],
        # 6 and 3 divide neither map, so that windows are padded.
        "window_size_per_stage": [8, 4, 6, 3],
      },
      "backbone_channel_list": [64, 32, 16, 8],
      "backbone_feature_sizes": [[grid * n] * 2 for n in (4, 2, 1)],
      "fpn_hidden_size": width,
    },
    prompt_encoder_config={"hidden_size": width, "image_size": TINY_SIZE},
    mask_decoder_config={"hidden_size": width, "mlp_dim": 32},
    image_size=TINY_SIZE,
    memory_attention_hidden_size=width,
    memory_attention_num_layers=2,
    memory_attention_feed_forward_hidden_size=32,
    memory_attention_rope_feat_sizes=[grid, grid],
    memory_encoder_hidden_size=width,
    mask_downsampler_embed_dim=width,
    memory_fuser_embed_dim=width,
    memory_fuser_intermediate_dim=32,
    memory_fuser_num_layers=1,
  )
  model = _randomise(transformers.Sam2VideoModel(config), seed=1)
  set_presence(model, 10)
  model.save_pretrained(folder)
  return folder


def set_presence(model, logit):
  """Makes a random SAM 2 see its object always, or never."""
  model.mask_decoder.pred_obj_score_head.proj_out.bias.data.fill_(logit)


def resize(array, size):
  """Antialiased bilinear resizing of [..., height, width], to a 4-D tensor."""
  tensor = torch.tensor(np.asarray(array), dtype=torch.float32)
  tensor = tensor.reshape((1,) * (4 - tensor.ndim) + tensor.shape)
  return torch.nn.functional.interpolate(
    tensor, size, mode="bilinear", antialias=True
  )


@torch.inference_mode()
def track(model, frames, *, at=0, points=None, labels=None, mask=None):
  """Returns `Sam2VideoModel`'s mask logits for each frame, at stride 4.

  The session is filled as `Sam2VideoProcessor` fills it; that class needs
  torchvision. Each direction gets a session of its own.
  """
  size = model.config.image_size
  height, width = frames[0].shape[:2]
  video = resize(np.stack(frames).transpose(0, 3, 1, 2), (size, size)) / 255
  video -= torch.tensor(IMAGENET_DEFAULT_MEAN)[:, None, None]
  video /= torch.tensor(IMAGENET_DEFAULT_STD)[:, None, None]
  logits = {}
  for reverse in [False, True] if at else [False]:
    session = Sam2VideoInferenceSession(
      video, height, width, dtype=torch.float32
    )
    slot = session.obj_id_to_idx(1)
    if mask is None:
      scaled = np.asarray(points) * size / (width, height)
      inputs = {
        "point_coords": torch.tensor(scaled, dtype=torch.float32)[None, None],
        "point_labels": torch.tensor(labels)[None, None],
      }
      session.add_point_inputs(slot, at, inputs)
    else:
      session.add_mask_inputs(slot, at, resize(mask, (size, size)) >= 0.5)
    session.obj_with_new_inputs = [1]
    for output in model.propagate_in_video_iterator(
      session, at, reverse=reverse
    ):
      logits[output.frame_idx] = output.pred_masks[0, 0].numpy()
  return [logits[index] for index in range(len(frames))]


def to_mask(logits, height, width):
  tensor = torch.tensor(logits)[None, None]
  full = torch.nn.functional.interpolate(
    tensor, (height, width), mode="bilinear"
  )
  return full[0, 0].numpy() > 0
