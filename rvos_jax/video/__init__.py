"""Frames from files, folders and arrays, as a player shows them."""

from rvos_jax.video.base import Frame, Video
from rvos_jax.video.sources import VideoSource, open_frames, open_video

__all__ = ["Frame", "Video", "VideoSource", "open_frames", "open_video"]
