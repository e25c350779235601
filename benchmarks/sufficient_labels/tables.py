"""Which runs make up each table, and the tables as Markdown."""

import statistics
from typing import Any

from benchmarks.sufficient_labels.runs import HEADS, LABELS_PER_CLASS, ONLINE, Run

Results = dict[str, dict[str, Any]]  # By run key, then by seed.

TRAINING_IMAGES = {"mnist": 60_000, "fashion-mnist": 60_000, "svhn": 73_257, "cifar-10": 50_000}
FULL_EPOCHS = 350

# Table 1's mean and deviation with: all labels, two pairs an image, four pairs, online pairs.
PAPER = {
    ("mnist", "hinge"): [(99.22, 0.05), (98.97, 0.15), (99.12, 0.08), (99.23, 0.05)],
    ("mnist", "cross-entropy"): [(99.32, 0.08), (98.98, 0.15), (99.12, 0.07), (99.23, 0.05)],
    ("fashion-mnist", "hinge"): [(95.14, 0.12), (93.85, 0.29), (94.61, 0.17), (95.03, 0.28)],
    ("fashion-mnist", "cross-entropy"): [(95.1, 0.18), (93.89, 0.32), (94.63, 0.15), (95.03, 0.27)],
    ("svhn", "hinge"): [(96.49, 0.07), (95.77, 0.12), (96.11, 0.11), (96.66, 0.16)],
    ("svhn", "cross-entropy"): [(96.46, 0.10), (95.78, 0.11), (96.13, 0.10), (96.67, 0.16)],
    ("cifar-10", "hinge"): [(94.09, 0.21), (90.99, 0.33), (93.56, 0.24), (94.24, 0.25)],
    ("cifar-10", "cross-entropy"): [(94.19, 0.13), (91.00, 0.34), (93.63, 0.17), (94.24, 0.24)],
}


def table_runs(dataset: str, head: str, images: int, epochs: int | None, full: bool) -> list[Run]:
    """The four rows of Table 1 for one head. The three on pairs are the same for both heads."""
    short = {head: 15, str(2 * images): 15, str(4 * images): 10, ONLINE: 15}
    return [
        Run(dataset, supervision, images, epochs or (FULL_EPOCHS if full else usual), full)
        for supervision, usual in short.items()
    ]


def sweep_runs(images: int) -> list[Run]:
    """Bodies trained on far fewer pairs than Table 1's."""
    sizes = ((images // 60, 40), (images // 15, 25), (images // 4, 15))
    return [Run("mnist", str(pairs), images, epochs) for pairs, epochs in sizes]


def table_1(rows: dict[str, list[Run]], results: Results) -> str:
    lines = [
        "| Head | Full labels | Pairs | Epochs | Seeds | Ours | Paper | Difference |",
        "|---|--:|--:|--:|--:|--:|--:|--:|",
    ]
    for head, runs in rows.items():
        for run, (mean, deviation) in zip(runs, PAPER[runs[0].dataset, head], strict=True):
            end_to_end = run.supervision in HEADS
            values = _values(run, f"{head}/all" if end_to_end else f"{head}/1", results)
            usage = [f"{run.images:,}", 0] if end_to_end else [10, _pair_count(run)]
            difference = f"{statistics.mean(values) - mean:+.2f}" if values else ""
            figures = [_spread(values), f"{mean:.2f} ± {deviation:.2f}", difference]
            lines.append(_line([head, *usage, run.epochs, len(values), *figures]))
    return "\n".join(lines)


def label_choice(rows: dict[str, list[Run]], results: Results) -> str:
    """Table 1's rows on pairs, with their ten labels drawn at random or put on typical images."""
    lines = [
        "| Head | Pairs | Draws with a misplaced image | Random | Typical | Paper |",
        "|---|--:|--:|--:|--:|--:|",
    ]
    for head, runs in rows.items():
        for run, (mean, _) in zip(runs[1:], PAPER[runs[0].dataset, head][1:], strict=True):
            finished = results.get(run.key, {}).values()
            draws = [draw for result in finished for draw in result["misplaced"][head]]
            ours = [_spread(_values(run, f"{head}/{kind}", results)) for kind in (1, "typical")]
            unlucky = f"{sum(draws)} of {len(draws)}"
            lines.append(_line([head, _pair_count(run), unlucky, *ours, f"{mean:.2f}"]))
    return "\n".join(lines)


def theorem_5(runs: list[Run], results: Results) -> str:
    lines = [
        _line(["Pairs", "Epochs", "Seeds", *(f"{count} a class" for count in LABELS_PER_CLASS)]),
        "|--:" * (3 + len(LABELS_PER_CLASS)) + "|",
    ]
    for run in runs:
        cells = [_spread(_values(run, f"cross-entropy/{n}", results)) for n in LABELS_PER_CLASS]
        lines.append(_line([_pair_count(run), run.epochs, len(results.get(run.key, {})), *cells]))
    return "\n".join(lines)


def _values(run: Run, measure: str, results: Results) -> list[float]:
    return [result["accuracy"][measure] for result in results.get(run.key, {}).values()]


def _spread(values: list[float]) -> str:
    if len(values) < 2:
        return f"{values[0]:.2f}" if values else "not run"
    return f"{statistics.mean(values):.2f} ± {statistics.stdev(values):.2f}"


def _pair_count(run: Run) -> str:
    return ONLINE if run.supervision == ONLINE else f"{int(run.supervision):,}"


def _line(cells: list[Any]) -> str:
    return "| " + " | ".join(map(str, cells)) + " |"
