"""Networks as Flax NNX modules: arrays in, arrays out, channels last."""
