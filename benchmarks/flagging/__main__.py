"""python -m benchmarks.flagging CLASS_FOLDERS [CLASS_FOLDERS ...] [--seeds 20] [--first-seed 0]

Only the classes of the images matter, so no pixels are read.
"""

import argparse
import os
import tempfile
from pathlib import Path
from statistics import median

import django

from training.imaging import folder_classes, open_source


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", type=Path, help="folders or zips of class folders")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(SAMEKIND_HOME=home, DJANGO_SETTINGS_MODULE="annotator.settings")
        os.environ.pop("DATABASE_URL", None)
        django.setup()
        report(options.sources, range(options.first_seed, options.first_seed + options.seeds))


def report(sources: list[Path], seeds: range) -> None:
    from django.db import transaction

    from annotator.core.commands import prepare_data_folder
    from benchmarks.flagging.trial import Yardstick, run_trial

    prepare_data_folder()
    print("| Data | Marked against | Seeds passed | 30% caught | Always-same caught | Wronged |")
    print("|---|---|---|---|---|---|")
    for source in sources:
        with open_source(source) as files:
            classes = list(folder_classes([file.path for file in files]).values())
        for yardstick in Yardstick:
            trials = []
            for seed in seeds:
                with transaction.atomic():
                    trials.append(run_trial(classes, yardstick, seed))
                    transaction.set_rollback(True)
            caught = [
                [trial.caught_at[name] for trial in trials if name in trial.caught_at]
                for name in ("careless", "one-key")
            ]
            cells = [
                *(source.stem, yardstick, f"{sum(each.passed for each in trials)} of {len(seeds)}"),
                *(f"{len(at)}, after {median(at):g}" if at else "0" for at in caught),
                str(sum(len(trial.wronged) for trial in trials)),
            ]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
