"""What a folder's name says of it: a split, a wrapper around images, or nothing."""

import re
import unicodedata
from typing import NamedTuple

USUAL_SPLITS = {
    **dict.fromkeys(("train", "training", "trainval"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "validate"), "val"),
    **dict.fromkeys(("test", "testing", "tests"), "test"),
    **dict.fromkeys(("eval", "evaluation", "holdout"), "eval"),
}
# These may as well be classes, so they count only beside another split.
_OTHER_SPLITS = ("dev", "pred", "predict", "prediction", "predictions", "query", "gallery", "probe")
_SPLITS = USUAL_SPLITS | {word: word for word in _OTHER_SPLITS}
_WRAPPERS = {"images", "imgs", "img", "data", "dataset", "jpegimages", "jpg", "jpgs", "files"}
_WRAPPERS |= {"labeled", "labelled"}
# Photos may be a class beside drawings.
_LONE_WRAPPERS = {"image", "photos", "pictures", "pics", "jpeg", "png", "all", "raw", "frames"}
_FILLERS = {"set", "sets", "split", "dir", "folder", "final", "public", "private", "v"}
_FILLERS |= _WRAPPERS | _LONE_WRAPPERS
_ANNOTATIONS = {"annotations", "labels", "masks", "segmentations", "groundtruth", "gt", "gtbbox"}
_ANNOTATIONS |= {"segmentationclass", "segmentationobject", "thumbnails", "thumbs"}
_PLACEHOLDERS = {"unknown", "unsorted", "unclassified", "dummy", "none", "allclasses", "noclass"}
_UNLABELLED = {"nolabel", "unlabeled", "unlabelled"}  # CVAT's and Roboflow's

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")
_GLUED = re.compile(rf"\b({'|'.join(USUAL_SPLITS)})(set|data|dataset|images|imgs)\b")
_YEAR = re.compile(r"(19|20)\d\d")
_PART = re.compile(r"(data)?(fold|split|batch|part|shard)\d+")


class Split(NamedTuple):
    kind: str
    # What else the name holds: "seg" of `seg_train`, and "tube" of `test tube`.
    rest: tuple[str, ...]
    # `test_set` and `val2017` need no second split beside them.
    is_certain: bool
    # As in `cars_train`, and not in `test tube`.
    is_suffix: bool

    @property
    def is_usual(self) -> bool:
        return not self.rest and self.kind in USUAL_SPLITS


def tidy_name(name: str) -> str:
    # macOS spells accents as two characters, and keyboards as one.
    return unicodedata.normalize("NFC", name).strip()


def name_key(name: str) -> str:
    return " ".join(tidy_name(name).casefold().split())


def _words(name: str) -> list[str]:
    return _GLUED.sub(r"\1 \2", " ".join(_WORD.findall(name)).lower()).split()


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name)).lower()


def split_named(name: str) -> Split | None:
    words = _words(name)
    if not (kinds := [_SPLITS[word] for word in words if word in _SPLITS]):
        return None
    others = [word for word in words if word not in _SPLITS]
    rest = tuple(word for word in others if word not in _FILLERS and not word.isdigit())
    says_more = len(kinds) > 1 or any(w in _FILLERS or _YEAR.fullmatch(w) for w in others)
    is_certain = says_more and not rest and kinds[0] in USUAL_SPLITS
    return Split(
        kinds[0], rest, is_certain, words[-1] in (*USUAL_SPLITS, "pred") and " " not in name
    )


def is_wrapper(name: str, alone: bool = False) -> bool:
    """`images`, `Images_001` and, with nothing beside it, `photos` or `raw images`."""
    words = [word for word in _words(name) if not word.isdigit()]
    if alone:
        return _letters(name) in _PLACEHOLDERS | _WRAPPERS or (
            bool(words) and _FILLERS.issuperset(words) and words not in (["v"], ["set"])
        )
    # `img1` and `img2` may be two individuals.
    return _letters(name) in _WRAPPERS - {"jpg", "files"} or words in (
        ["images"],
        ["all", "images"],
    )


def is_annotation(name: str) -> bool:
    return _letters(name) in _ANNOTATIONS


def is_unlabelled(name: str) -> bool:
    return _letters(name) in _UNLABELLED


def is_numbered_part(name: str) -> bool:
    return _PART.fullmatch(_letters(name)) is not None
