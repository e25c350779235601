"""Which folder of a path names its class."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import combinations

from training.imaging import folder_names as names
from training.imaging.decoder import has_image_suffix
from training.imaging.files import MAX_PATH_LENGTH
from training.imaging.folder_names import name_key, tidy_name

# Among this many other folders, `train` and `test` are two more words of a vocabulary.
MANY_OTHERS = 5
VEHICLE = "train"

Place = tuple[str, ...]


@dataclass(eq=False)
class _Folder:
    place: Place = ()
    inner: dict[str, "_Folder"] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.place[-1]

    def inner_keys(self) -> set[str]:
        """Of the folders in it that could be classes."""
        return {name_key(name) for name in self.inner if not names.is_wrapper(name, alone=True)}

    def below(self) -> Iterator["_Folder"]:
        waiting = [self]
        while waiting:
            inner = waiting.pop().inner.values()
            waiting += inner
            yield from inner


class Layout:
    """A set's class folders: on each path, the first that is no split and wraps nothing."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.paths = [path for path in paths if len(path) <= MAX_PATH_LENGTH]
        # A folder of notes beside the images should not be taken for a class.
        self.likely = [path for path in self.paths if has_image_suffix(path)] or self.paths
        root = _Folder()
        for place in set(map(_place, self.likely)):
            folder = root
            for name in place:
                folder = folder.inner.setdefault(name, _Folder((*folder.place, name)))
        self._read(root, None)
        if self._classes:  # A small split is told by the classes that the others have.
            beside_others = Counter(place[:-1] for place in self._classes)
            known = {name_key(p[-1]) for p in self._classes if beside_others[p[:-1]] > 1}
            self._read(root, known)

    def _read(self, root: _Folder, known: set[str] | None) -> None:
        self._classes: set[Place] = set()
        # The folders that are plainly no class.
        self.plain: set[Place] = set()
        waiting = [root]
        while waiting:
            parent = waiting.pop()
            folders = [f for f in parent.inner.values() if not names.is_unlabelled(f.name)]
            if known is not None and parent.place and _are_known(folders, known):
                self._classes.update(folder.place for folder in folders)
                continue
            if len(folders) == 1 and not (len(parent.inner) > 1 and _is_class(folders[0], parent)):
                (folder,) = folders
                if _is_class(folder, parent) and not folder.inner:
                    self._classes.add(folder.place)
                else:
                    waiting.append(folder)
                    if not _is_class(folder, parent):
                        self.plain.add(folder.place)
                continue
            passed = _no_classes(folders)
            self._classes.update(f.place for f in folders if f not in passed)
            self.plain.update(f.place for f in passed)
            waiting += [folder for folder in passed if not names.is_annotation(folder.name)]

    def levels(self) -> set[int]:
        return set(map(len, self._classes))

    def classes(self, level: int | None = None, apart: Collection[str] = ()) -> dict[str, str]:
        """By path. Spellings that are both in `apart` stay two classes."""
        places = {path: _place(path) for path in self.paths}
        chosen = self._at(level, set(places.values())) if level else self._found(places.values())
        spelt = _spellings(Counter(chosen[p] for p in places.values() if p in chosen), apart)
        return {path: spelt[chosen[place]] for path, place in places.items() if place in chosen}

    def _found(self, places: Iterable[Place]) -> dict[Place, Place]:
        found, parents = {}, {place[:-1] for place in self._classes}
        likely = {place[:end] for place in set(map(_place, self.likely)) for end in _ends(place)}
        for place in set(places):
            for start in (place[:end] for end in _ends(place)):
                # Its images may all lack an extension.
                unseen = start not in likely and start[:-1] in parents
                if start in self._classes or (unseen and not names.is_unlabelled(start[-1])):
                    found[place] = start
                    break
        return found

    def _at(self, level: int, places: set[Place]) -> dict[Place, Place]:
        """A chosen level is taken at its word, but for branches that hold no class there."""
        starts = {p: p[: level if level > 0 else len(p) + level + 1] for p in places}
        starts = {p: start for p, start in starts.items() if abs(level) <= len(p) and start[-1]}
        starts = {p: start for p, start in starts.items() if not names.is_unlabelled(start[-1])}
        if all(starts[p] in self.plain for p in map(_place, self.likely) if p in starts):
            return starts
        with_classes = {place[:-1] for place in self._classes}
        above = {place[:end] for place in self._classes for end in range(len(place))}
        passed = {p for p in self.plain if p in above or p[:-1] not in with_classes}
        return {place: start for place, start in starts.items() if start not in passed}

    def why_no_classes(self) -> str:
        """The rest of a sentence, for a set in which none was found."""
        example = min(self.likely, default="")
        if not self.plain:
            return f"files such as “{example}” lie outside any" if example else "there are no files"
        return f"the folders of paths such as “{example}” only name splits or wrap images"

    def plain_names(self, path: str) -> set[str]:
        """Of the folders on this path that are plainly no class."""
        place = _place(path)
        return {place[end - 1] for end in _ends(place) if place[:end] in self.plain}


def folder_classes(paths: Iterable[str], level: int | None = None) -> dict[str, str]:
    """The class of each path that has one.

    That is its first folder, as for torchvision's `ImageFolder`, after any that wrap images or
    name splits: `photos/train/cat/indoors/1.jpg` is a cat. `level` picks one instead.
    """
    return Layout(paths).classes(level)


def folder_at(path: str, level: int) -> str:
    """The folder at a level: 1 is the outermost, -1 holds the file. Empty if there is none."""
    folders = path.split("/")[:-1]
    if not 0 < abs(level) <= len(folders):
        return ""
    return tidy_name(folders[level - 1 if level > 0 else level])


def _place(path: str) -> Place:
    return tuple(map(tidy_name, path.split("/")[:-1]))


def _ends(place: Place) -> Iterator[int]:
    return (end for end, name in enumerate(place, 1) if name)


def _are_known(folders: list[_Folder], known: set[str]) -> bool:
    if [(name_key(folder.name), folder.inner) for folder in folders] == [(VEHICLE, {})]:
        return True
    return all(name_key(folder.name) in known for folder in folders) and not any(
        name_key(each.name) in known for folder in folders for each in folder.below()
    )


def _is_class(folder: _Folder, parent: _Folder) -> bool:
    """Whether the name of a folder with nothing beside it could be a class's."""
    if split := names.split_named(folder.name):
        is_doubled = name_key(folder.name) in map(name_key, parent.place)
        return not (split.is_usual or split.is_suffix or is_doubled)
    return not names.is_wrapper(folder.name, alone=True)


def _no_classes(folders: list[_Folder]) -> set[_Folder]:
    """Of folders that lie side by side."""
    keys = {name_key(folder.name) for folder in folders}
    if copies := {folder for folder in folders if _repeats(folder, keys)}:
        return copies | _splits_and_wrappers([f for f in folders if f not in copies])
    if _are_initials(folders) or _are_parts(folders):
        return set(folders)
    return _splits_and_wrappers(folders)


def _repeats(folder: _Folder, keys: set[str]) -> bool:
    """Whether it holds the folders beside it over again, as `flowers/flowers/` on Kaggle does."""
    inner, split = folder.inner_keys(), names.split_named(folder.name)
    shared = len(inner & keys - {name_key(folder.name)})
    least = 1 if split and split.is_usual else 2
    return shared >= least and 2 * shared > len(inner) and name_key(folder.name) not in inner


def _are_initials(folders: list[_Folder]) -> bool:
    """Places and SUN file their classes by first letter: `a/abbey`."""
    return all(
        len(folder.name) == 1
        and folder.inner
        and all(name[:3].isalpha() and name[1:] and name[0] == folder.name for name in folder.inner)
        for folder in folders
    )


def _are_parts(folders: list[_Folder]) -> bool:
    return all(names.is_numbered_part(f.name) for f in folders) and _share_folders(folders)


def _share_folders(folders: Iterable[_Folder]) -> bool:
    counts = Counter(key for folder in folders for key in folder.inner_keys())
    return any(count > 1 for count in counts.values())


def _splits_and_wrappers(folders: list[_Folder]) -> set[_Folder]:
    splits = {folder: split for folder in folders if (split := names.split_named(folder.name))}
    kinds = defaultdict(set)
    for split in splits.values():
        if split.kind in names.USUAL_SPLITS or len(splits) == len(folders):
            kinds[split.rest].add(split.kind)
    # It takes two, as "train" alone can be a class.
    paired = {folder for folder, split in splits.items() if len(kinds[split.rest]) > 1}
    # `train/cat` beside `seg_test/cat`
    unlike = {f: split.kind for f, split in splits.items() if split.is_usual or split.is_suffix}
    if len(unlike) == len(folders) and len(set(unlike.values())) > 1 and _share_folders(unlike):
        paired = set(unlike)
    # A train set may be a toy.
    certain = {f for f, s in splits.items() if s.is_certain and (s.kind != VEHICLE or f.inner)}
    certain |= {folder for folder in folders if names.is_wrapper(folder.name)}
    found = paired | certain | _lone_splits(folders, splits)
    others = [
        folder
        for folder in folders
        if folder not in found
        and not names.is_annotation(folder.name)
        and not (paired and folder in splits)
    ]
    if not found or (len(others) >= MANY_OTHERS and not _share_folders(found)):
        return certain
    hold_classes = sum(1 for folder in found for _ in folder.below()) > (0 if paired else 1)
    if not others or hold_classes or (paired and len(others) == 1):
        return set(folders)
    return found


def _lone_splits(folders: list[_Folder], splits: dict[_Folder, names.Split]) -> set[_Folder]:
    """`train1/cat` beside `train2/cat`, and `test/cat` beside `mine/cat`."""
    usual = [folder for folder, split in splits.items() if split.is_usual]
    if len(folders) > MANY_OTHERS and len(usual) < len(folders):
        return set()
    if len(usual) == len(folders):
        return set(usual) if all(folder.inner for folder in usual) else set()
    return {
        folder
        for pair in combinations(folders, 2)
        for folder in pair
        if folder in usual and name_key(folder.name) != VEHICLE and _share_folders(pair)
    }


def _spellings(counts: Counter[Place], apart: Collection[str]) -> dict[Place, str]:
    """`train/Lemon` and `val/lemon` are one class, but `A` and `a` side by side are two."""
    alike = defaultdict(list)
    for place in sorted(counts):
        alike[name_key(place[-1])].append(place)
    spelt: dict[Place, str] = {}
    for places in alike.values():
        votes: Counter[str] = Counter()
        for place in places:
            votes[place[-1]] += counts[place]
        side_by_side = len({place[:-1] for place in places}) < len(places)
        stay = side_by_side or sum(name in apart for name in votes) > 1
        usual = votes.most_common(1)[0][0]
        spelt |= {place: place[-1] if stay else usual for place in places}
    return spelt
