"""Matches the paths that a table gives to the images that a project holds."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from urllib.parse import unquote

from annotator.tables.table import Row, TableError, fold, quoted

PATH_HEADINGS = (
    *("path", "image", "file", "file name", "image path", "file path", "image name"),
    *("image file", "img", "photo", "picture", "url", "image url"),
)
LOCAL_FILE = re.compile(r"/data/local-files/?\?d=(.*)")
UPLOAD = re.compile(r"(?:^|/)upload/(?:\d+/)?[0-9a-f]{8}-([^/]+)$")
URL = re.compile(r"[a-z][a-z0-9+]+://([^?#]*)", re.IGNORECASE)
EXTENSION = re.compile(r"\.[a-z0-9]{3,4}$")


class NoSuchImage(TableError):
    """No path fits, as opposed to several."""


class PathMatcher:
    """Finds the one image that a written path means.

    An exact match wins. Otherwise letter case, spacing, slashes and the form of accents are
    ignored, and either path may have more leading folders than the other. Folders that disagree
    never match, since `cats/1.jpg` is not `dogs/1.jpg`.
    """

    def __init__(self, paths: Iterable[tuple[str, int]]) -> None:
        self.ids: dict[str, int] = {}
        self._shared = set()  # two imports can each bring their own IMG_1.jpg
        for path, image_id in paths:
            if self.ids.setdefault(path, image_id) != image_id:
                self._shared.add(path)
        self._found: dict[str, int] = {}
        self._longest: dict[str, str] = {}  # for each path, the longest written one that fitted it

    def image_in(self, row: Row, heading: str) -> int:
        """The id of the image that a cell names, or a `TableError` that names the row."""
        try:
            return self.image(row.cells.get(heading, ""))
        except TableError as error:
            raise row.error(str(error)) from None

    def image(self, written: str) -> int:
        for exact in (written, written.removeprefix("./"), written.strip().replace("\\", "/")):
            if exact in self.ids:
                return self._only([exact], written)
        if written not in self._found:
            self._found[written] = self._search(written)
        return self._found[written]

    def has(self, written: str) -> bool:
        """Whether any image fits, even if several do."""
        return bool(path_parts(written)) and any(self._candidates(written.strip()))

    @cached_property
    def with_copies(self) -> set[int]:
        """The images that have several paths."""
        return {image_id for image_id, count in Counter(self.ids.values()).items() if count > 1}

    def fitting(self, written: str) -> int:
        """`image`, for a caller that settles for itself which of several written paths is meant."""
        return self._only([written] if written in self.ids else self._fits(written), written)

    def _search(self, written: str) -> int:
        paths = self._fits(written)
        self._check_folders(paths[0], written)
        return self._only(paths, written)

    def _fits(self, written: str) -> list[str]:
        if not path_parts(written):
            raise NoSuchImage("an image's path is missing.")
        if paths := next(filter(None, self._candidates(written.strip())), None):
            return paths
        raise NoSuchImage(f"the project has no image “{written.strip()[:300]}”.")

    def _check_folders(self, path: str, written: str) -> None:
        """`train/a.jpg` and `test/a.jpg` each end in `a.jpg`, but only one of them can be it."""
        whole = "/".join(path_parts(next(_spellings(written.strip()))))
        if not whole.endswith("/" + "/".join(path_parts(path))):
            return
        short, long = sorted((whole, self._longest.get(path, whole)), key=len)
        if not f"/{long}".endswith(f"/{short}"):
            raise TableError(
                f"“{short}” and “{long}” both fit the project's “{path}”, but are in different "
                "folders. Write the paths as the project has them."
            )
        self._longest[path] = long

    def _only(self, paths: list[str], written: str) -> int:
        if any(self.ids[path] != self.ids[paths[0]] for path in paths):
            raise TableError(
                f"“{written.strip()}” could be any of {quoted(paths, 3)}. Give its whole path."
            )
        if paths[0] in self._shared:
            raise TableError(
                f"several different images have the path “{paths[0]}”. "
                "Add a column headed “sha256” (for pairs, “sha256_1” and “sha256_2”)."
            )
        return self.ids[paths[0]]

    def _candidates(self, written: str) -> Iterator[list[str] | None]:
        """Paths that fit, the closest kind of fit first."""
        for spelling in _spellings(written):
            parts = path_parts(spelling)
            yield self._whole.get("/".join(parts))
            yield self._endings.get("/".join(parts))
            for start in range(1, len(parts)):
                yield self._whole.get("/".join(parts[start:]))
        if upload := UPLOAD.search(unquote(written)):
            yield self._upload_names.get(_upload_name(upload[1]))
        yield self._without_extension.get("/".join(path_parts(written)))

    @cached_property
    def _whole(self) -> dict[str, list[str]]:
        return _grouped(("/".join(path_parts(path)), path) for path in self.ids)

    @cached_property
    def _endings(self) -> dict[str, list[str]]:
        return _grouped((ending, path) for path in self.ids for ending in _endings(path))

    @cached_property
    def _without_extension(self) -> dict[str, list[str]]:
        return _grouped(
            (EXTENSION.sub("", ending), path) for path in self.ids for ending in _endings(path)
        )

    @cached_property
    def _upload_names(self) -> dict[str, list[str]]:
        return _grouped((_upload_name(path.rpartition("/")[2]), path) for path in self.ids)


def _spellings(written: str) -> Iterator[str]:
    written = written.strip('"')  # Windows' "Copy as path" adds quotation marks
    if address := LOCAL_FILE.search(written) or URL.match(written):
        yield unquote(address[1])
        yield address[1]
    yield written
    yield unquote(written)


def path_parts(path: str) -> list[str]:
    parts = (part.strip() for part in fold(path).replace("\\", "/").split("/"))
    return [part for part in parts if part not in ("", ".")]


def _endings(path: str) -> list[str]:
    parts = path_parts(path)
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _upload_name(name: str) -> str:
    """A file's name as Label Studio stores an upload: no spaces, and little punctuation."""
    return re.sub(r"[^-\w.]", "", fold(name).replace(" ", "_"))


def _grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for key, path in pairs:
        groups[key].append(path)
    return dict(groups)
