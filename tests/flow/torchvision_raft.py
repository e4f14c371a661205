"""Saves torchvision's RAFT with random weights, and the flow that it gives.

Run as a program, by a Python that has torchvision: SIZE FOLDER. The folder
holds `frames.npy`, and gets `raft.pth` and `flow.npy`.
"""

import pathlib
import sys

import numpy as np
import torch
from torchvision.models import optical_flow

if __name__ == "__main__":
  size, folder = sys.argv[1], pathlib.Path(sys.argv[2])
  torch.manual_seed(0)
  model = getattr(optical_flow, f"raft_{size}")().eval()
  # No tensor stays at a zero or one that would hide a wiring mistake.
  for name, tensor in model.state_dict().items():
    if name.endswith(("running_var", ".1.weight")):
      tensor.uniform_(0.5, 1.5)
    elif name.endswith(("running_mean", ".bias")):
      tensor.normal_(0, 0.1)
  torch.save(model.state_dict(), folder / "raft.pth")

  frames = torch.tensor(np.load(folder / "frames.npy")).permute(0, 3, 1, 2)
  scaled, _ = optical_flow.Raft_Large_Weights.DEFAULT.transforms()(
    frames, frames
  )
  with torch.inference_mode():
    flow = model(scaled[:-1], scaled[1:])[-1]
  np.save(folder / "flow.npy", flow.permute(0, 2, 3, 1))
