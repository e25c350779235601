"""Pillow takes a PNG whose data ends early for a whole one, and leaves the rest black."""

import struct
import zlib
from collections.abc import Iterator

from PIL import Image

_CHANNELS = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}
# Each pass's first column and row, and its steps across and down.
_INTERLACED = (
    *((0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4)),
    *((0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2)),
)
_PIECE = 2**14


def lacks_rows(data: bytes, loaded: Image.Image) -> bool:
    width, height, depth, colour, _, _, interlaced = struct.unpack_from(">IIBBBBB", data, 16)
    # Unpacking again is slow, and a last row that was written shows that all were.
    if not interlaced and any(loaded.crop((0, height - 1, width, height)).tobytes()):
        return False
    missing = 0
    for left, top, across, down in _INTERLACED if interlaced else [(0, 0, 1, 1)]:
        if columns := len(range(left, width, across)):
            row = 1 + (columns * depth * _CHANNELS[colour] + 7) // 8
            missing += row * len(range(top, height, down))
    unpacker = zlib.decompressobj()
    for piece in _packed_pieces(data):
        missing -= len(unpacker.decompress(piece, missing))
        if not missing:
            return False
    return True


def _packed_pieces(data: bytes) -> Iterator[bytes]:
    start = 8
    while start + 8 <= len(data):
        length, kind = struct.unpack_from(">I4s", data, start)
        end = min(start + 8 + length, len(data))
        if kind == b"IDAT":
            yield from (data[at : min(at + _PIECE, end)] for at in range(start + 8, end, _PIECE))
        start = end + 4
