"""What a training subprocess is given and leaves behind: plain files in one folder."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from training.deep.known_pairs import KnownPairs
from training.deep.recipes import Recipe, Tuning

TASK, PAIRS, PIXELS = "task.json", "pairs.npz", "pixels.npy"
PRESENT, CANDIDATE, FEATURES = "present", "candidate", "features.npy"


@dataclass(frozen=True)
class Task:
    """Its folder also holds PIXELS and, unless the recipe is fresh, the PRESENT backbone."""

    tuning: Tuning
    pairs: KnownPairs
    checkpoint: Path

    def write(self, folder: Path) -> None:
        pairs = self.pairs
        np.savez(folder / PAIRS, group=pairs.group, different=pairs.different)
        fields = {
            "tuning": asdict(self.tuning),
            "named_count": pairs.named_count,
            "checkpoint": str(self.checkpoint),
        }
        (folder / TASK).write_text(json.dumps(fields), encoding="utf-8")

    @classmethod
    def read(cls, folder: Path) -> "Task":
        fields = json.loads((folder / TASK).read_text(encoding="utf-8"))
        tuning = Tuning(**fields["tuning"] | {"recipe": Recipe(**fields["tuning"]["recipe"])})
        with np.load(folder / PAIRS) as arrays:
            pairs = KnownPairs(arrays["group"], fields["named_count"], arrays["different"])
        return cls(tuning, pairs, Path(fields["checkpoint"]))
