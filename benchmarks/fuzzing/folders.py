"""Class folders: splits and wrappers never change an image's class, and no tree raises."""

from pathlib import Path
from random import Random

from training.imaging import folder_classes

CLASSES = ("cat", "Süß", "train", "test tube", "train station", "7", "mask", "gallery", "photos")
SPLITS = (
    *(("train", "test", "val"), ("Training", "Testing", "Validation")),
    *(("seg_train", "seg_test", "seg_pred"), ("train_set", "test_set", "valid_set")),
    *(("train2017", "val2017", "test2017"), ("cars-train", "cars-test", "cars-val")),
    *(("TRAIN", "PublicTest", "PrivateTest"), ("trainset", "test1", "holdout")),
)
WRAPPERS = ("", "", "archive/", "data/images/", "birds/birds/")
ODD = ("", " ", "a", "A", "images", "no_label", "unknown", "fold1", "é", "e\u0301", "²", "-")


def splits_and_wrappers_change_no_class(rng: Random, scratch: Path) -> None:
    classes = ["dog", *rng.sample(CLASSES, rng.randint(1, 6))]
    splits = rng.choice(SPLITS)[: rng.choice([0, 1, 2, 3])]
    wrapper, doubled = rng.choice(WRAPPERS), rng.random() < 0.3
    inner = rng.choice(["", "", "images/", "day 1/"])
    expected: dict[str, str | None] = {}
    for number, split in enumerate(splits or [""]):
        start = wrapper + (split and f"{split}/" * (1 + doubled))
        if number and rng.random() < 0.3:
            expected[f"{start}{rng.choice(['', 'images/', 'unknown/'])}1.jpg"] = None
            continue
        for name in rng.sample(classes, rng.randint(1, len(classes))) if number else classes:
            spelt = name.upper() if number == 1 and name == "dog" else name
            files = range(1 if number else 3)
            expected |= {f"{start}{spelt}/{inner}{n}.jpg": name for n in files}
    found = folder_classes(rng.sample(list(expected), len(expected)))
    wrong = {path: found.get(path) for path in expected if found.get(path) != expected[path]}
    assert not wrong, (min(wrong.items()), classes, splits)


def any_tree_gives_classes_from_its_own_folders(rng: Random, scratch: Path) -> None:
    words = rng.sample([*CLASSES, *ODD, *rng.choice(SPLITS)], 6)
    paths = [
        "/".join([*rng.choices(words, k=rng.randrange(5)), rng.choice(["1.jpg", "notes.txt"])])
        for _ in range(rng.randrange(12))
    ]
    level = rng.choice([None, None, 1, 2, -1, -3])
    found = folder_classes(paths, level)
    assert found == folder_classes(reversed(paths), level), paths
    for path, name in found.items():
        folders = path.replace("e\u0301", "é").casefold().split("/")[:-1]
        assert name.strip() and name != "no_label" and name.casefold() in folders, (path, name)


CHECKS = splits_and_wrappers_change_no_class, any_tree_gives_classes_from_its_own_folders
