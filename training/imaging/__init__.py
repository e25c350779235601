"""Files to pixels, the same way for the screen and the model. Imports neither Django nor torch."""

from training.imaging.class_folders import folder_classes
from training.imaging.decoder import Decoded, decode, decode_square, decode_with_details, fit_square
from training.imaging.errors import UnreadableImage, UnreadableSource
from training.imaging.sources import SourceFile, open_source

__all__ = [
    "Decoded",
    "SourceFile",
    "UnreadableImage",
    "UnreadableSource",
    "decode",
    "decode_square",
    "decode_with_details",
    "fit_square",
    "folder_classes",
    "open_source",
]
