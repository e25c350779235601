"""What an import adds, in counts and words. A preview and the real thing give the same report."""

import shlex
from collections import Counter
from typing import Any, NamedTuple

from annotator.exchange.importing.novelty import classes_without_example, held_out_ids
from annotator.exchange.parsing.answers import Entry, Parsed
from annotator.exchange.parsing.options import Options, Use
from annotator.knowledge.implied import Implied
from annotator.projects.models import Project
from annotator.tables.table import quoted

SAMPLE_ROWS = 8
SHOWN_CLASSES = 30


class Clashes(NamedTuple):
    places: list[str]  # of the rows that contradict what the project knows
    inverted: bool  # whether most pairs do, of those that it can judge


def contradictions(project: Project, entries: list[Entry]) -> Clashes:
    known, places, pairs = Implied(project), [], Counter[bool]()
    for entry in entries:
        image = entry.images[0]
        if entry.same is not None:
            if (same := known.same(image, entry.images[1])) is None:
                continue
            pairs[clash := same != entry.same] += 1
        elif entry.classes:
            clash = all(known.rules_out(image, name) for name in entry.classes)
        else:
            clash = known.class_of(image) in entry.not_classes
        if clash:
            places.append(entry.place)
    return Clashes(places, pairs[True] > max(pairs[False], 1))


def report_on(
    project: Project,
    parsed: Parsed,
    fresh: list[Entry],
    clashes: Clashes,
    options: Options,
    *,
    saved: bool,
) -> dict[str, Any]:
    use, notes = options.use, list(parsed.notes)
    # The word that would turn the file round.
    same_word = parsed.different_word if clashes.inverted and not options.same_word else ""
    if same_word:
        again = " again, which corrects these answers," if saved else ""
        notes.append(
            f"Most pairs that can be judged are the other way round. If “{same_word}” means same "
            f"in this file, import it{again} with --same-word {shlex.quote(same_word)}."
        )
    return {
        "contradictions": None if use == Use.QUESTIONS else len(clashes.places),
        "first_contradiction": next(iter(clashes.places), None),
        "likely_same_word": same_word or None,
        "added": len(fresh),
        "already_there": len(parsed.entries) - len(fresh),
        "kinds": dict(Counter(_kind(entry, use) for entry in fresh)),
        "passed_over": dict(parsed.passed_over),
        "new_class_count": len(parsed.new_classes),
        "new_classes": parsed.new_classes[:SHOWN_CLASSES],
        "notes": notes + (_warnings(project, fresh, saved) if use == Use.ANSWERS else []),
        "sample": _sample(project, parsed.entries[:SAMPLE_ROWS]),
    }


def describe(report: dict[str, Any]) -> list[str]:
    kinds = "; ".join(f"{count:,} {kind}" for kind, count in report["kinds"].items())
    lines = [f"New: {report['added']:,} ({kinds})." if kinds else "Nothing is new."]
    if report["already_there"]:
        lines.append(f"In the project already: {report['already_there']:,}.")
    lines += [f"Passed over, {why}: {count:,}." for why, count in report["passed_over"].items()]
    if report["added"] and (count := report.get("contradictions")) is not None:
        first = f" The first is {report['first_contradiction'].lower()}." if count else ""
        lines.append(f"Rows that contradict what the project knows: {count:,}.{first}")
    if names := report["new_classes"]:
        more = report["new_class_count"] - len(names)
        lines.append(f"New classes: {', '.join(names)}{f' and {more:,} more' if more else ''}.")
    return lines + report["notes"]


def _kind(entry: Entry, use: Use) -> str:
    if use != Use.ANSWERS:
        return "to ask" if use == Use.QUESTIONS else "ground truth"
    if entry.same is not None or entry.unusable:
        return _answer(entry)
    if entry.not_classes:
        return "“not this class”"
    return "named" if len(entry.classes) == 1 else "“one of these classes”"


def _answer(entry: Entry) -> str:
    if entry.same is not None:
        return "same" if entry.same else "different"
    if entry.not_classes:
        return "not " + " or ".join(entry.not_classes)
    return "unusable" if entry.unusable else " or ".join(entry.classes)


def _sample(project: Project, entries: list[Entry]) -> list[dict[str, Any]]:
    shown = project.images.filter(pk__in=[pk for entry in entries for pk in entry.images])
    paths = dict(shown.values_list("id", "path"))
    return [
        {
            "place": entry.place,
            "images": [{"id": pk, "path": paths.get(pk, "")} for pk in entry.images],
            "answer": _answer(entry),
        }
        for entry in entries
    ]


def _warnings(project: Project, fresh: list[Entry], saved: bool) -> list[str]:
    held_out = held_out_ids(project)
    if not saved:
        held_out -= {each.images[0] for each in fresh if each.reference}
    aside = sum(not held_out.isdisjoint(each.images) for each in fresh)
    unnamed = [frozenset(each.images) for each in fresh if not (each.annotator or each.not_classes)]
    warnings = []
    if corrected := [each.place for each in fresh if each.replaces]:
        warnings.append(
            f"Corrections, which replace what an earlier import said: {len(corrected):,}. The "
            f"first is in {corrected[0].lower()}. If they are another person's answers, say whose "
            "in a column headed “annotator”."
        )
    if aside:
        warnings.append(
            f"About images kept aside to measure accuracy, so not learnt from: {aside:,}."
        )
    if unlearnt := classes_without_example(project, fresh, held_out):
        warnings.append(
            f"The model has no example of {quoted(sorted(unlearnt))}: earlier answers hold those "
            "images aside. Name another image of each."
        )
    if repeats := len(unnamed) - len(set(unnamed)):
        warnings.append(
            f"Rows that repeat an earlier row's images: {repeats:,}. They count as one person "
            "answering again, unless a column headed “annotator” says who gave each."
        )
    return warnings
