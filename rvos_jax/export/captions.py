"""Sets a sentence as a small block of text."""

import functools
import textwrap
import unicodedata

import cv2
import numpy as np
from jaxtyping import UInt8
from PIL import ImageFont

Ink = UInt8[np.ndarray, "rows columns"]

_WEIGHT = 500
_MAX_LINES = 4
_MAX_COLUMNS = 40
_MIN_COLUMNS = 6
# OpenCV's own font has Latin, Cyrillic, Arabic and Hebrew letters. These wider
# ones come with Linux, macOS or Windows.
_SYSTEM_FONTS = (
  "DejaVuSans.ttf",
  "NotoSansCJK-Regular.ttc",
  "NotoSansDevanagari-Regular.ttf",
  "NotoSansThai-Regular.ttf",
  "Arial Unicode.ttf",
  "msyh.ttc",
)


@functools.lru_cache(maxsize=256)
def set_caption(
  sentence: str | None, number: int, height: int, width: int
) -> Ink | None:
  """Returns an object's caption for frames of this size, if they have room.

  Without a sentence, or a font that has its letters, it reads "object 3".
  """
  text = _printable(sentence or "")
  font = _find_font(text)
  if not text or font is None:
    text, font = f"object {number}", cv2.FontFace("sans")
  size = max(round((height * width) ** 0.5 / 36), 10)
  line_height = _line_height(size)
  max_lines = min(height // 3 // line_height, _MAX_LINES)
  if not max_lines:
    return None
  for columns in range(_MAX_COLUMNS, _MIN_COLUMNS - 1, -1):
    lines = _wrap(text, columns, max_lines)
    if max(_line_width(line, font, size) for line in lines) <= width:
      return _draw(lines, font, size)
  return None


def _printable(text: str) -> str:
  text = " ".join(unicodedata.normalize("NFC", text).split())
  return "".join(filter(str.isprintable, text))


def _wrap(text: str, columns: int, max_lines: int) -> list[str]:
  # textwrap's own shortening would drop all of a text that has no spaces.
  lines = textwrap.wrap(text, columns)
  if len(lines) > max_lines:
    lines[max_lines - 1] += "…"
  return lines[:max_lines]


def _find_font(text: str) -> cv2.FontFace | None:
  """The first font with all the text's letters. Emoji and such may lack."""
  letters = set(filter(str.isalpha, text))
  for path in ("sans", *_installed_fonts()):
    font = cv2.FontFace(path)
    # OpenCV draws a question mark for a letter that the font lacks.
    lacking = _draw(["?"], font, 16)
    if not any(np.array_equal(_draw([c], font, 16), lacking) for c in letters):
      return font
  return None


@functools.cache
def _installed_fonts() -> tuple[str, ...]:
  paths = []
  for name in _SYSTEM_FONTS:
    try:
      paths.append(str(ImageFont.truetype(name).path))
    except OSError:
      continue
  return tuple(paths)


def _line_height(size: int) -> int:
  return round(1.4 * size)


def _line_width(line: str, font: cv2.FontFace, size: int) -> int:
  """In pixels, with a margin of a third of the size on either side."""
  _, _, width, _ = cv2.getTextSize((0, 0), line, (0, 0), font, size, _WEIGHT)
  return width + 2 * (size // 3)


def _draw(lines: list[str], font: cv2.FontFace, size: int) -> Ink:
  width = max(_line_width(line, font, size) for line in lines)
  ink = np.zeros((len(lines) * _line_height(size), width), np.uint8)
  for row, line in enumerate(lines):
    origin = size // 3, row * _line_height(size) + size
    cv2.putText(ink, line, origin, (255,), font, size, _WEIGHT)
  return ink
