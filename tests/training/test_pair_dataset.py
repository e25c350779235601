import pytest
import torch
from PIL import Image

from training.pair_dataset import PairDataset, indices_tuple


@pytest.fixture
def export(tmp_path):
    Image.new("RGB", (9, 5), "red").save(tmp_path / "=a.png")
    Image.new("L", (4, 4), "white").save(tmp_path / "b.png")
    rows = "image1,image2,same,split\n./=a.png,b.png,0,train\nb.png,./=a.png,1,test\n"
    (tmp_path / "pairs.csv").write_text(rows)
    return tmp_path


def test_items_are_two_images_and_an_answer(export):
    assert len(PairDataset(export)) == 2
    ((first, second, same),) = PairDataset(export, split="train", size=8)
    assert (first.shape, same) == ((3, 8, 8), 0)
    assert (first[:, 0, 0].tolist(), second[:, 0, 0].tolist()) == ([1, 0, 0], [1, 1, 1])
    assert PairDataset(export / "pairs.csv", transform=lambda image: image.size)[0][0] == (9, 5)


def test_mistakes_are_named(export):
    with pytest.raises(FileNotFoundError, match="imported folder"):
        PairDataset(export, export / "elsewhere")
    with pytest.raises(ValueError, match="not 'val'"):
        PairDataset(export, split="val")
    (export / "samekind-export.json").write_text('{"format_version": 2}')
    with pytest.raises(ValueError, match="newer"):
        PairDataset(export)


def test_indices_are_rows_of_the_joined_batch():
    indices = indices_tuple(torch.tensor([1, 0, 1]))
    assert [each.tolist() for each in indices] == [[0, 2], [3, 5], [1], [4]]
