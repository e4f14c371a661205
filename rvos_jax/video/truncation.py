"""Notices cut-off files, which FFmpeg would read as shorter videos."""

import os
import pathlib
from typing import BinaryIO

import av

_GIF_TRAILER = b"\0;"


def is_cut_off(path: pathlib.Path, stream: av.VideoStream) -> bool:
  """Whether a file ends before its own header or index says it does."""
  size = path.stat().st_size
  with path.open("rb") as file:
    match file.read(4):
      case b"\x1a\x45\xdf\xa3":
        return _matroska_end(file) > size
      case b"RIFF":
        length = int.from_bytes(file.read(4), "little")
        # A writer that cannot seek back leaves all ones.
        return length != 0xFFFFFFFF and file.tell() + length > size
      case b"GIF8":
        # Some writers pad the file after its trailer.
        file.seek(max(size - 16, 0))
        return _GIF_TRAILER not in file.read()
  return any(entry.pos + entry.size > size for entry in stream.index_entries)


def _matroska_end(file: BinaryIO) -> int:
  """Where the segment ends, given a file just past the header's ID."""
  file.seek(_element_length(file) + 4, os.SEEK_CUR)  # also the segment's ID
  length = _element_length(file)
  return file.tell() + length


def _element_length(file: BinaryIO) -> int:
  """Reads an EBML length (RFC 8794); 0 for the unknown one of live streams."""
  first = file.read(1)
  width = 9 - int.from_bytes(first).bit_length()
  unknown = (1 << 7 * width) - 1
  length = int.from_bytes(first + file.read(width - 1)) & unknown
  return 0 if length == unknown else length
