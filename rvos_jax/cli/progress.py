"""The progress bar of the commands that work on many videos."""

from tqdm import tqdm


def video_bar(total: int) -> tqdm:
  """Shows only on a terminal."""
  return tqdm(
    desc="segmenting", total=total, leave=False, unit="video", disable=None
  )
