import json

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from PIL import Image

from tests.tiny_models import write_tiny_siglip


@pytest.fixture
def simulate(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("SAMEKIND_HOME", str(tmp_path / "home"))
    rng = np.random.default_rng(0)
    for part in ("train", "test"):
        for name, colour in {"red": (200, 0, 0), "blue": (0, 0, 200)}.items():
            (tmp_path / part / name).mkdir(parents=True)
            for index in range(8):
                pixels = (rng.integers(50, size=(16, 16, 3)) + colour).astype(np.uint8)
                Image.fromarray(pixels).save(tmp_path / part / name / f"{index}.png")

    def run(*options, test="test"):
        usual = ["--strategy", "pairs", "--seconds", "10,20", "--image-size", "16"]
        call_command("simulate", tmp_path / "train", tmp_path / test, *usual, *options)
        return capsys.readouterr()

    return run


def test_json_is_all_that_goes_to_stdout(simulate, tmp_path):
    (tmp_path / "train" / "red" / "broken.png").write_bytes(b"no image")
    printed = simulate("--json", "--seeds", "2", "--plot", str(tmp_path / "curve.svg"))
    points = json.loads(printed.out)["points"]
    assert [(point["seconds"], point["accuracy"]) for point in points] == [(10, 1), (20, 1)]
    assert "red/broken.png" in printed.err
    assert "Test accuracy" in (tmp_path / "curve.svg").read_text()


def test_with_nothing_set_it_uses_the_strong_body_and_the_names(
    settings, photos, tmp_path, monkeypatch, capsys
):
    def accuracy(*options):
        given = ["--strategy", "pairs", "--seconds", "0", "--cold", "--json", *options]
        call_command("simulate", photos, photos, *given)
        return json.loads(capsys.readouterr().out)["points"][0]["accuracy"]

    monkeypatch.setenv("SAMEKIND_HOME", str(tmp_path / "home"))
    settings.SAMEKIND_AUTOMATIC_BODY = True
    settings.SAMEKIND_STRONG_BODY = str(write_tiny_siglip(tmp_path / "strong"))
    assert accuracy() == 1
    assert accuracy("--no-names") == accuracy("--image-size", "112") == pytest.approx(1 / 3)


def test_a_second_run_embeds_nothing(simulate, monkeypatch):
    table = simulate().out
    monkeypatch.delattr("training.simulation.study.embed")
    assert simulate().out == table
    assert "100.0%" in table


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--seconds", "-5"], "not negative"),
        (["--seconds", "soon"], "--seconds"),
        (["--error-rate", "1.5"], "error rate"),
        (["--label-seconds", "0"], "at least"),
        (["--seeds", "0"], "--seeds"),
        (["--votes", "absent.csv"], "absent.csv"),
    ],
)
def test_bad_options_get_a_clear_error(simulate, options, message):
    with pytest.raises(CommandError, match=message):
        simulate(*options)


def test_a_missing_folder_gets_a_clear_error(simulate):
    with pytest.raises(CommandError, match="nowhere"):
        simulate(test="nowhere")


def test_a_label_goal_needs_no_test_images_and_gives_the_saving(simulate, tmp_path, capsys):
    both = json.loads(simulate("--json", "--label-goal", "0.8", "--label-seconds", "20").out)
    assert len(both["points"]) == 2
    assert (both["label_goal"]["certified"], both["label_goal"]["naming_seconds"]) == (True, 320)
    call_command("simulate", tmp_path / "train", "--label-goal", "0.8", "--image-size", "16")
    assert "times as long" in capsys.readouterr().out
    with pytest.raises(CommandError, match="a fraction"):
        simulate("--label-goal", "98")
    with pytest.raises(CommandError, match="or else --label-goal"):
        call_command("simulate", tmp_path / "train")
