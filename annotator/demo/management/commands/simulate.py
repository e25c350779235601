import json
from argparse import Action, Namespace
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandParser

from annotator.core import home
from annotator.core.commands import SameKindCommand
from annotator.core.errors import Refusal
from annotator.tables.votes import read_votes
from training.bodies.names import DEFAULT_IMAGE_SIZE, BackboneUnavailable, usual_size
from training.planning import USUAL_SECONDS
from training.simulation import STRATEGIES, Scenario


def budgets(text: str) -> list[float]:
    numbers = [float(part) for part in text.split(",")]
    return [int(number) if number.is_integer() else number for number in numbers]


def _check_what_to_measure(options: dict[str, Any]) -> None:
    if (goal := options["label_goal"]) is None:
        if not (options["test"] and options["strategy"] and options["seconds"]):
            raise Refusal("Give TEST, --strategy and --seconds, or else --label-goal.")
        return
    options["strategy"] = options["strategy"] or "pairs"
    if not 0.5 <= goal <= 0.9999:
        raise Refusal("--label-goal is a fraction from 0.5 to 0.9999, such as 0.98.")
    if options["strategy"].startswith("random") or options["deep"]:
        raise Refusal("--label-goal needs pairs, grids or active-labels, and no --deep.")
    if not (options["seconds"] and options["test"]) and (options["seconds"] or options["plot"]):
        raise Refusal("A curve of the model's accuracy needs both TEST and --seconds.")


class ChooseSize(Action):
    """Tells a size that was given from the default, which is the same number."""

    def __call__(self, parser: Any, given: Namespace, size: Any, flag: str | None = None) -> None:
        given.image_size, given.size_chosen = size, True


class Command(SameKindCommand):
    help = "Label class folders with a simulated annotator, and print accuracy against time."
    needs_data_folder = False

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("train", metavar="TRAIN", type=Path, help="class folders to annotate")
        add(
            "test", metavar="TEST", type=Path, nargs="?", help="class folders to score the model on"
        )
        add("--strategy", choices=STRATEGIES, help="pairs, unless given, for --label-goal")
        add("--seconds", type=budgets, metavar="A,B,…", help="annotator budgets")
        add("--label-goal", type=float, metavar="G", help="work until this share is certified")
        for kind, usual in USUAL_SECONDS.items():
            add(
                f"--{kind}-seconds", type=float, default=usual, metavar="T", help=f"default {usual}"
            )
        add("--error-rate", type=float, default=0.0, metavar="E", help="share of wrong answers")
        add("--votes", type=Path, metavar="FILE", help="answer from this CSV of people's votes")
        add("--cold", action="store_true", help="give no free example of each class")
        add("--seeds", type=int, default=1, metavar="N", help="runs to average")
        add("--image-size", type=int, default=DEFAULT_IMAGE_SIZE, metavar="PX", action=ChooseSize)
        add("--no-names", action="store_true", help="do not show the model the class names")
        add("--deep", action="store_true", help="run deep training at each budget")
        add("--deep-seconds", type=float, default=300, metavar="T", help="for each deep training")
        add("--no-flips", action="store_true", help="do not mirror images, as for characters")
        add("--json", action="store_true", help="print JSON instead of a table")
        add("--plot", type=Path, metavar="FILE", help="where to put the plot: .png, .svg, .pdf")

    def handle(self, **options: Any) -> None:
        if options["seeds"] < 1 or options["deep_seconds"] <= 0:
            raise Refusal("--seeds and --deep-seconds must be above 0.")
        if not 16 <= options["image_size"] <= 1024:
            raise Refusal("--image-size must be from 16 to 1024.")
        _check_what_to_measure(options)
        from training.simulation import report

        try:
            results = self._simulate(options)
        except (ValueError, BackboneUnavailable) as error:
            raise Refusal(str(error)) from error
        tables = [report.table(results)] if options["seconds"] else []
        tables += [report.goal_table(results["label_goal"])] if "label_goal" in results else []
        self.stdout.write(json.dumps(results) if options["json"] else "\n\n".join(tables))
        if not options["seconds"]:
            return
        plot = options["plot"] or home.create() / "simulations" / f"{options['strategy']}.png"
        try:
            report.write_plot(results, plot)
        except (OSError, ValueError) as error:
            raise Refusal(f"Cannot write the plot to {plot}: {error}") from error
        self.stderr.write(f"The plot is in {plot}")

    def _simulate(self, options: dict[str, Any]) -> dict[str, Any]:
        from training.simulation.report import goal_summary, summary
        from training.simulation.study import Study  # --help need not load torch

        given: dict[str, Any] = options | {"seconds": options["seconds"] or [0]}
        scenario = Scenario(**{field.name: given[field.name] for field in fields(Scenario)})
        body, image_size = self._body(options)
        study = Study(
            options["train"].expanduser(),
            (options["test"] or options["train"]).expanduser(),
            cache=home.create() / "simulations" / "features",
            votes=options["votes"] and partial(read_votes, options["votes"].expanduser()),
            body=body,
            image_size=image_size,
            names=not options["no_names"],
            deep_seconds=options["deep_seconds"] if options["deep"] else None,
            flips=not options["no_flips"],
        )
        goal, seeds = options["label_goal"], options["seeds"]
        results = summary(scenario, study.run(scenario, seeds)) if options["seconds"] else {}
        if goal is not None:
            results["label_goal"] = goal_summary(goal, *study.run_to_goal(scenario, goal, seeds))
        return results

    def _body(self, options: dict[str, Any]) -> tuple[str, int]:
        """The one that a new project would end with, and its image size."""
        from training.bodies.loading import load_backbone

        if options.get("size_chosen") or options["image_size"] != DEFAULT_IMAGE_SIZE:
            return settings.SAMEKIND_BODY, options["image_size"]
        if settings.SAMEKIND_AUTOMATIC_BODY:
            strong = settings.SAMEKIND_STRONG_BODY
            self.stderr.write(f"Loading {strong}. With --image-size, the fast model is used.")
            try:
                return strong, load_backbone(strong, None).image_size
            except BackboneUnavailable as error:
                self.stderr.write(f"The fast model is used instead. {error}")
        return settings.SAMEKIND_BODY, usual_size(settings.SAMEKIND_BODY)
