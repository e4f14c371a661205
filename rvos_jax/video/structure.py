"""Notices broken containers, which FFmpeg would read as shorter videos."""

import os
import pathlib
from typing import BinaryIO

_GIF_TRAILER = b"\0;"
_SEGMENT, _CLUSTER = 0x18538067, 0x1F43B675  # Matroska's element IDs


def is_broken(path: pathlib.Path) -> bool:
  """Whether a file lacks parts that its own structure announces."""
  size = path.stat().st_size
  with path.open("rb") as file:
    match file.read(4):
      case b"\x1a\x45\xdf\xa3":
        return _has_broken_element(file, size)
      case b"RIFF":
        length = int.from_bytes(file.read(4), "little")
        # A writer that cannot seek back leaves all ones.
        return length != 0xFFFFFFFF and file.tell() + length > size
      case b"GIF8":
        # Some writers pad the file after its trailer.
        file.seek(max(size - 16, 0))
        return _GIF_TRAILER not in file.read()
    return _has_unfinished_box(file, size)


def _has_unfinished_box(file: BinaryIO, size: int) -> bool:
  """Walks the top level of an MP4 or QuickTime file; False for other files."""
  start = 0
  while start + 8 <= size:
    file.seek(start)
    length, kind = int.from_bytes(file.read(4)), file.read(4)
    if length == 1:
      length = int.from_bytes(file.read(8))
    if length < 8 or not kind.isalnum():
      break
    start += length
    if start > size:
      return kind in (b"mdat", b"moof", b"moov")
  return False


def _has_broken_element(file: BinaryIO, size: int) -> bool:
  """Walks a Matroska or WebM file down to its frames (RFC 8794, RFC 9559)."""
  file.seek(0)
  end = size
  while file.tell() < end:
    kind, kind_width = _read_number(file)
    length, length_width = _read_number(file)
    if kind_width > 4 or length_width > 8:
      return True
    unknown = (1 << 7 * length_width) - 1  # as live recordings have it
    length &= unknown
    if length != unknown:
      if file.tell() + length > size:
        return True
      if kind == _SEGMENT:
        end = file.tell() + length
    if kind not in (_SEGMENT, _CLUSTER):
      file.seek(length, os.SEEK_CUR)
  return False


def _read_number(file: BinaryIO) -> tuple[int, int]:
  """Returns an EBML number and its bytes, which its leading zeros count."""
  first = file.read(1)
  width = 9 - int.from_bytes(first).bit_length()
  return int.from_bytes(first + file.read(width - 1)), width
