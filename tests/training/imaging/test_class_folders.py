import numpy as np
import pytest

from training.imaging import folder_classes
from training.simulation.folders import ClassFolders

# Each word is a folder that holds an image, with its class after `=`. `~` stands for a space.
LAYOUTS = {
    "plain": "cat=cat dog/indoors=dog . no_label Unlabeled",
    "wrapped": "photos/cat=cat photos/dog=dog",
    "one class": "photos/cat=cat",
    "accents": "cafe\u0301=café",
    "a class in each split": "set/train/cat=cat set/test/dog=dog",
    "state farm": "imgs/train/c0=c0 imgs/train/c1=c1 imgs/test",
    "intel": "seg_train/seg_train/sea=sea seg_train/seg_train/street=street "
    "seg_test/seg_test/sea=sea seg_pred/seg_pred",
    "tiny imagenet": "t/train/n1/images=n1 t/train/n2/images=n2 t/val/images t/test/images",
    "fruits 360": "Training/Fig=Fig Training/Kiwi=Kiwi Test/Fig=Fig test-multiple_fruits papers",
    "cats and dogs": "training_set/training_set/cats=cats training_set/training_set/dogs=dogs "
    "test_set/cats=cats single_prediction",
    "years": "train2017/a=a train2017/b=b val2017/a=a test2017",
    "chest x-rays": "x/train/ill=ill x/train/well=well x/test/ill=ill x/x/train/ill=ill "
    "x/x/test/well=well",
    "flowers twice": "f/rose=rose f/tulip=tulip f/f/rose=rose f/f/tulip=tulip",
    "natural images": "data/nat/car=car data/nat/cat=cat nat/car=car nat/cat=cat",
    "keras": "train/cat=cat train/dog=dog test/unknown",
    "open set": "train/cat=cat train/unknown=unknown test/unknown=unknown",
    "sign alphabet": "asl_train/asl_train/A=A asl_train/asl_train/B=B asl_test/asl_test",
    "roboflow": "train/cat=cat train/dog=dog train/Unlabeled valid/dog=dog test/cat=cat",
    "roboflow boxes": "train/images valid/images test/images",
    "yolo": "images/train images/val",
    "market": "M/bounding_box_train M/bounding_box_test M/query M/gt_bbox",
    "market's part": "bounding_box_train",
    "market by person": "bounding_box_train/0002=0002 bounding_box_test/0001=0001 query/0001=0001",
    "coco": "train2017 val2017",
    "dogs against cats": "train test1",
    "only images": "archive/images",
    "birds with masks": "images/tern=tern images/gull=gull segmentations/tern segmentations/gull",
    "pets": "images annotations/trimaps",
    "signs": "Final_Training/Images/00=00 Final_Training/Images/01=01 Final_Test/Images",
    "places": "train/a/abbey=abbey train/a/alley=alley train/b/bar=bar val",
    "folds": "fold1/cat=cat fold1/dog=dog fold2/cat=cat",
    "a split among classes": "cat=cat dog=dog test/cat=cat test_images",
    "labelled and not": "labeled/cat=cat labeled/dog=dog unlabeled",
    "vehicles": "train=train bus=bus",
    "vehicles in splits": "train/train=train test/bus=bus",
    "vehicles by colour": "train/red=train train/blue=train bus/red=bus bus/blue=bus",
    "words that only look so": "test~tube=test~tube train~station=train~station train=train",
    "toys": "train_set=train_set doll=doll",
    "a vocabulary": "train=train test=test eat=eat go=go help=help yes=yes no=no",
    "face masks": "masks=masks faces=faces",
    "kinds of picture": "photos=photos drawings=drawings",
    "splits inside classes": "cat/train=cat cat/test=cat dog/train=dog",
    "letter case": "train/Lemon=Lemon train/Fig=Fig val/lemon=Lemon",
    "letters": "train/A=A train/a=a val/a=a",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_which_folder_names_the_class(layout):
    words = (word.replace("~", " ").partition("=") for word in LAYOUTS[layout].split())
    expected = {f"{folder}/1.jpg".removeprefix("./"): name for folder, _, name in words}
    found = folder_classes([*expected, "README"])
    assert found == {path: name for path, name in expected.items() if name}


def test_the_class_level_can_be_chosen():
    paths = ["fruit/apple/1.jpg", "fruit/2.jpg"]
    assert folder_classes(paths, level=2) == {"fruit/apple/1.jpg": "apple"}
    assert folder_classes(paths, level=-1) == {"fruit/apple/1.jpg": "apple", "fruit/2.jpg": "fruit"}


def test_a_chosen_level_passes_over_splits_unless_it_has_nothing_else():
    paths = ["train/cat/1.jpg", "train/data/1.jpg", "train/dog/1.jpg", "test/1.jpg"]
    assert list(folder_classes(paths, level=-1).values()) == ["cat", "data", "dog"]
    assert set(folder_classes(paths, level=1).values()) == {"train", "test"}


def test_a_simulation_spells_test_classes_as_the_training_folders_do():
    train, test = (
        ClassFolders([], names, np.empty(0)) for names in (["Fig", "A", "a"], ["fig", "a"])
    )
    assert test.spelt_like(train).classes == ["Fig", "a"]
