from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from annotator.core.commands import SameKindCommand
from annotator.core.errors import Refusal
from annotator.core.filestore import delete_folder, project_folder
from annotator.image_imports.boxes.matching import USUAL_CONFIDENCE, boxes_at
from annotator.image_imports.estimate import estimate_import
from annotator.image_imports.locations import location_of, location_to_keep
from annotator.image_imports.management.arguments import (
    confidence,
    folder_level,
    frame_rate,
    gap_minutes,
    table_file,
    watch_minutes,
)
from annotator.image_imports.management.reporting import printable, source_lines
from annotator.image_imports.roles import imbalance, shared_subjects
from annotator.image_imports.sessions import USUAL_GAP_MINUTES
from annotator.image_imports.starting import start_import
from annotator.image_imports.summary import COPY, describe, describe_classes
from annotator.images.models import Categories, FileNote, Image, ImageImport, Labels
from annotator.jobs.models import Job
from annotator.jobs.waiting import run_and_wait
from annotator.projects.creation import find_or_create_project, find_project
from annotator.projects.models import Project

USUAL_WATCH_MINUTES = 5
LEVELS = "1 is the outermost folder, and -1 holds the file"
AS_GIVEN = ("in_place", "boxes", "min_confidence", "categories", "frame_rate")
FOR_CLASSES = ("labels", "class_level", "subject_level", "min_confidence", "categories")
CAPTURE_OFFER = (
    "These files record when they were taken. With --subjects-from-capture, photos that one camera "
    "took together stay together, so that accuracy is measured on other occasions."
)


class Command(SameKindCommand):
    help = "Import a folder, an archive or a bucket of images, making the project if it is new."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project", help="a project's name or slug")
        parser.add_argument("source", help="a folder, an archive, a video or s3://bucket/prefix")
        parser.add_argument(
            "--labels",
            choices=Labels.values,
            default=Labels.NONE.value,
            help="folder names are ignored (none), become full labels (folders) or are kept aside "
            "as ground truth (truth); or each file is a reference named after its class; or the "
            "images and their folders' classes are kept wholly apart, to score models (test)",
        )
        parser.add_argument("--class-level", type=folder_level, metavar="N", help=LEVELS)
        subjects = parser.add_mutually_exclusive_group()
        subjects.add_argument("--subject-level", type=folder_level, metavar="N", help=LEVELS)
        subjects.add_argument(
            "--subjects", type=table_file, metavar="TABLE", help="has the columns path and subject"
        )
        subjects.add_argument(
            "--subjects-from-capture",
            type=gap_minutes,
            nargs="?",
            const=USUAL_GAP_MINUTES,
            metavar="MINUTES",
            help="a subject is what one camera took with no pause longer than this "
            f"({USUAL_GAP_MINUTES} if left out)",
        )
        parser.add_argument(
            "--in-place", action="store_true", help="keep no copy, and read the source when needed"
        )
        parser.add_argument(
            "--watch",
            type=watch_minutes,
            nargs="?",
            const=USUAL_WATCH_MINUTES,
            metavar="MINUTES",
            help="with --in-place, a running server looks this often for new files "
            f"({USUAL_WATCH_MINUTES} if left out)",
        )
        parser.add_argument(
            "--boxes",
            type=Path,
            metavar="FILE",
            help="COCO or MegaDetector JSON, or YOLO's folder of labels: each box becomes an image",
        )
        parser.add_argument(
            "--min-confidence",
            type=confidence,
            metavar="C",
            help=f"leave out boxes below this ({USUAL_CONFIDENCE} if left out)",
        )
        parser.add_argument(
            "--categories",
            choices=Categories.values,
            help="the boxes' categories count as evidence where they are named like a class "
            "(hints, the default), are also added as classes (classes), or are ignored (none)",
        )
        parser.add_argument(
            "--frame-rate", type=frame_rate, metavar="R", help="take R frames a second from videos"
        )
        parser.add_argument(
            "--restore-erased", action="store_true", help="let the project's erased images back in"
        )
        parser.add_argument(
            "--dry-run", action="store_true", help="only state its classes, disk and time"
        )

    def handle(self, *, project: str, source: str, dry_run: bool, **options: Any) -> None:
        existing = find_project(project.strip())
        source = (location_to_keep if options["in_place"] else location_of)(source)
        options["boxes"] = options["boxes"] and boxes_at(options["boxes"])
        asked = ("in_place", "frame_rate", *(FOR_CLASSES if dry_run else ()))
        planned = ImageImport(project=existing, source=source, **{n: options[n] for n in asked})
        estimate = estimate_import(planned, options["boxes"])
        given = ("subject_level", "subjects", "subjects_from_capture")
        if estimate.has_capture_times and not any(options[name] for name in given):
            self.stderr.write(CAPTURE_OFFER)
        if dry_run:
            self.stdout.write(estimate.sentence())
            if estimate.classes is not None:
                self.stdout.write(describe_classes(estimate.classes))
            return
        if estimate.is_large:
            self.stderr.write(estimate.sentence())
        has_class_list = options["labels"] in (Labels.FOLDERS, Labels.TRUTH)
        target = find_or_create_project(project, allow_new_classes=not has_class_list)
        try:
            self.report(self.import_into(target, source, options), options["labels"])
        except (Refusal, KeyboardInterrupt):
            if not existing and not Image.with_test_set.filter(project=target).exists():
                delete_folder(project_folder(target.pk))
                target.delete()
            raise

    def import_into(self, target: Project, source: str, options: dict[str, Any]) -> Job:
        if options["restore_erased"]:
            target.erased_images.all().delete()
        job = start_import(
            target,
            source,
            options["labels"],
            wake_worker=False,
            class_level=options["class_level"],
            subject_level=options["subject_level"],
            subject_table=options["subjects"] and options["subjects"].content,
            capture_gap=options["subjects_from_capture"],
            watch_minutes=options["watch"],
            **{name: options[name] for name in AS_GIVEN},
        )
        return run_and_wait(job)

    def report(self, job: Job, labels: str) -> None:
        for note in FileNote.objects.filter(origin__job=job).order_by("path").iterator():
            kind = "Warning" if note.image_id else "Skipped"
            kind = "Copy" if note.text.startswith(COPY) else kind
            self.stdout.write(f"{kind}: {printable(note.path)}: {printable(note.text)}")
        imported = job.project.imports.filter(job=job, in_place=True).values("source")
        for source in job.project.sources.filter(location__in=imported):
            self.stdout.write("\n".join(source_lines(source)))
        for warning in filter(None, (imbalance(job.project), shared_subjects(job.project))):
            self.stdout.write(f"Warning: {warning}")
        if "classes" in job.result:
            self.stdout.write(describe_classes(job.result["classes"]))
        self.stdout.write(f"{job.project.slug}: {describe(job.result, labels)}")
