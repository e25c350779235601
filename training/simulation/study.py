"""A simulation from class folders, over several seeds: what `samekind simulate` runs."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
from tqdm import tqdm

from training.bodies.backbone import Backbone
from training.bodies.loading import load_backbone
from training.bodies.names import DEFAULT_BACKBONE, DEFAULT_IMAGE_SIZE
from training.bodies.text import load_reader
from training.embedding import embed
from training.evidence.hints import caption, likeness
from training.learning import Pool
from training.simulation.deep_rounds import DeepRounds
from training.simulation.folders import ClassFolders, cached
from training.simulation.goal import Ending, GoalRun
from training.simulation.run import simulate
from training.simulation.scenario import Dataset, Point, Scenario

MOST_EFFORT = 4  # A run to a goal is given up at this multiple of the time to name every image.


@dataclass(frozen=True)
class Study:
    """Where the images are, and how they become features."""

    train: Path
    test: Path
    cache: Path
    votes: Callable[[list[str], list[str]], np.ndarray] | None = None
    """From the training paths [N] and the classes [K] to people's votes [N, K]."""
    body: str = DEFAULT_BACKBONE
    image_size: int = DEFAULT_IMAGE_SIZE
    deep_seconds: float | None = None
    """Processor time for each deep round; None keeps the body frozen."""
    flips: bool = True
    names: bool = True
    """Whether a body that reads text is given the folders' names."""

    def run(self, scenario: Scenario, seeds: int) -> list[list[Point]]:
        """One curve for each seed. Bad input is a ValueError whose message is for the user."""
        data, train, test, backbone = self._read_folders()
        pool, total = Pool.build(data.train_x, np.random.default_rng(0)), max(scenario.seconds)
        curves: list[list[Point]] = []
        layout = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}"
        with tqdm(total=seeds * total, desc="Simulating", bar_format=layout, leave=False) as bar:

            def progress(seconds: float) -> None:
                bar.update(len(curves) * total + seconds - bar.n)

            for seed in range(seeds):
                deep, rng = None, np.random.default_rng(seed)
                if self.deep_seconds:
                    images = (train.pixels, test.pixels, data.train_x, data.test_x)
                    deep = DeepRounds(backbone(), *images, self.deep_seconds, self.flips)
                curves.append(
                    simulate(data, scenario, rng, pool=pool, deep=deep, progress=progress)
                )
        return curves

    def run_to_goal(
        self, scenario: Scenario, goal: float, seeds: int
    ) -> tuple[list[Ending], float]:
        """One ending for each seed, and the seconds that naming every image would take."""
        data = self._read_folders()[0]
        naming = len(data.train_y) * scenario.label_seconds
        runs = (GoalRun(data, scenario, goal, np.random.default_rng(seed)) for seed in range(seeds))
        bar = tqdm(runs, desc="Simulating to the goal", total=seeds, leave=False)
        return [run.run(MOST_EFFORT * naming) for run in bar], naming

    def _read_folders(self) -> tuple[Dataset, ClassFolders, ClassFolders, Callable[[], Backbone]]:
        train, test = (ClassFolders.read(part, self.image_size) for part in (self.train, self.test))
        test = test.spelt_like(train)
        backbone = cache(partial(load_backbone, self.body, self.image_size))
        return self._dataset(train, test, backbone), train, test, backbone

    def _dataset(
        self, train: ClassFolders, test: ClassFolders, backbone: Callable[[], Backbone]
    ) -> Dataset:
        if not set(train.classes) & set(test.classes):
            raise ValueError("The training and test folders have no class in common.")
        classes = sorted({*train.classes, *test.classes})
        votes = self.votes(train.paths, classes) if self.votes else None
        train_x, test_x = (
            part.features(self._body_stamp(), lambda pixels: embed(backbone(), pixels), self.cache)
            for part in (train, test)
        )
        train_y, test_y = (np.searchsorted(classes, part.classes) for part in (train, test))
        vectors = self._read(classes) if self.names else np.zeros(0)
        hints = likeness(train_x, vectors) if len(vectors) else None
        return Dataset(train_x, train_y, test_x, test_y, votes, hints)

    def _read(self, classes: list[str]) -> np.ndarray:
        """[K, D] the names' vectors, or an empty array from a body that reads no text."""
        captions = list(map(caption, classes))

        def encode() -> np.ndarray:
            reader = load_reader(self.body)
            return reader.encode(captions) if reader else np.zeros(0)

        digest = hashlib.sha256(repr([self._body_stamp(), captions]).encode()).hexdigest()
        return cached(self.cache / f"{digest}.npy", encode)

    def _body_stamp(self) -> str:
        """The body's name; a folder's weights can change under the same one."""
        files = sorted(Path(self.body).glob("*")) if Path(self.body).is_dir() else []
        return " ".join([self.body, *(str(file.stat().st_mtime_ns) for file in files)])
