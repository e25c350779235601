"""Giving a batch of examined files their rows, in one short transaction."""

import secrets
from collections.abc import Sequence

from django.db import transaction

from annotator.image_imports.boxes.cutting import save_boxes
from annotator.image_imports.examining import Found, Skipped
from annotator.image_imports.files import fingerprint
from annotator.image_imports.labels import (
    give_classes,
    given_class,
    show_as_examples,
    take_back_classes,
)
from annotator.image_imports.naming import Names
from annotator.image_imports.roles import make_references, save_with_roles
from annotator.image_imports.summary import COPY
from annotator.images.bulk import in_parts, insert_images, save_images, save_paths
from annotator.images.faults import set_faults
from annotator.images.fragments import file_of
from annotator.images.models import (
    ID_LIMIT,
    MAX_SUBJECT_LENGTH,
    FileNote,
    Image,
    ImageImport,
    ImagePath,
    ImageRole,
    Labels,
)
from annotator.projects.classes import class_names
from annotator.projects.revisions import lock_tally
from training.imaging.files import MAX_PATH_LENGTH

# Stands in a frame's fingerprint until its clip has been read to the end.
UNFINISHED_CLIP = "@"
MORE_PAGES = "It has several pages or frames, and only the first is used."
NO_CLASS = "Its folder or name gives no class, or a removed one, so it has no label."
NO_SUBJECT = "No subject is given for it, so it stands alone."
CANNOT_JOIN = (
    "It gets no subject: answers already depend on it and on that subject's other images, some to "
    "learn from and some to measure accuracy."
)
CANNOT_BE_REFERENCE = "It cannot be a reference: it, or its subject, already measures accuracy."
IS_OWN = "It is one of the images to label already, so it cannot test a model."
IS_TEST = "It is a test image already, and stays apart from the images to label."


@transaction.atomic
def save_batch(origin: ImageImport, names: Names, results: Sequence[Found | Skipped]) -> None:
    lock_tally(origin.project)
    batch = _Batch(origin, names, results)
    batch.save_places()
    batch.save_images()
    batch.save_paths()
    if cuts := {image.pk: found.cut for found, image in batch.files if found.cut}:
        save_boxes(origin, cuts)
    if origin.labels == Labels.REFERENCES:
        batch.save_references()
    elif origin.labels != Labels.NONE:
        batch.save_classes()
    FileNote.objects.bulk_create(batch.notes)


class _Batch:
    def __init__(
        self, origin: ImageImport, names: Names, results: Sequence[Found | Skipped]
    ) -> None:
        self.origin, self.project, self.names = origin, origin.project, names
        self.notes: list[FileNote] = []
        self.files: list[tuple[Found, Image]] = []
        hashes = [each.sha256 for each in results if isinstance(each, Found)]
        ours = Image.with_test_set.filter(project=self.project)
        stored = [image for part in in_parts(hashes) for image in ours.filter(sha256__in=part)]
        images = {image.sha256: image for image in stored}
        self.for_test = origin.labels == Labels.TEST
        other_side = {i.sha256 for i in stored if (i.role == ImageRole.TEST) != self.for_test}
        for each in results:
            if isinstance(each, Skipped):
                self.note(None, each.path, each.reason)
            elif each.sha256 in other_side:
                self.note(None, each.path, IS_OWN if self.for_test else IS_TEST)
            elif each.sha256 in images:
                self.files.append((each, images[each.sha256]))
            elif each.was_read:  # Otherwise its image was erased a moment ago.
                images[each.sha256] = self._new_image(each)
                self.files.append((each, images[each.sha256]))

    def note(self, image: Image | None, path: str, text: str) -> None:
        note = FileNote(origin=self.origin, image=image, path=path[:MAX_PATH_LENGTH], text=text)
        self.notes.append(note)

    def _new_image(self, found: Found) -> Image:
        image = Image(
            id=secrets.randbelow(ID_LIMIT),
            project_id=self.project.pk,
            origin_id=self.origin.pk,
            sha256=found.sha256,
            path=found.path,
            format=found.format,
            width=found.width,
            height=found.height,
            capture=found.capture,
        )
        if found.has_more_pages:
            self.note(image, image.path, MORE_PAGES)
        return image

    def save_places(self) -> None:
        """Where new images' files lie. One that had lost its file has it here, or has a copy."""
        source = (
            self.project.sources.get(location=self.origin.source) if self.origin.in_place else None
        )
        changed = {}
        for found, image in self.files:
            if image.pk in changed or found.is_frame:
                continue
            is_new = not image.role
            if source and (is_new or image.fault):
                image.kept_in, image.file_path = source, found.file.path
                changed[image.pk] = image
            elif not source and image.kept_in_id:
                image.kept_in = None
                changed[image.pk] = image
        if known := [image for image in changed.values() if image.role]:
            if back := [image.pk for image in known if image.fault]:
                set_faults(self.project, dict.fromkeys(back, ""))
            save_images(known, ["kept_in_id", "file_path"])

    def save_images(self) -> None:
        """New images, and known ones that gain a subject."""
        changed = {image.pk: image for _, image in self.files if not image.role}
        for found, image in self.files:
            path = found.file.path
            subject = self.names.subjects.get(path)
            if found.fragment and not (subject or image.subject):
                subject = path[-MAX_SUBJECT_LENGTH:]
            if subject and not image.subject:
                image.subject = subject
                changed[image.pk] = image
            elif subject and subject != image.subject:
                self.note(image, path, f"The same image has the subject “{image.subject}” already.")
            elif not image.subject and self.names.subjects:
                self.note(image, path, NO_SUBJECT)
        if self.for_test:
            self._save_for_test(list(changed.values()))
            return
        for image in save_with_roles(self.project, list(changed.values())):
            self.note(image, image.path, CANNOT_JOIN)

    def _save_for_test(self, images: list[Image]) -> None:
        """The tally and the evidence stay as they are: no model may learn of these."""
        save_images([image for image in images if image.role], ["subject"])
        new = [image for image in images if not image.role]
        for image in new:
            image.role = ImageRole.TEST
        insert_images(new)

    def save_paths(self) -> None:
        save_paths(
            (image.pk, found.path, self._fingerprint(found))
            for found, image in self.files
            if found.was_read
        )
        for found, image in self.files:
            if found.path != image.path:
                self.note(image, found.path, f"{COPY}“{image.path}”.")

    def _fingerprint(self, found: Found) -> int:
        return fingerprint(self.project.pk, found.file, UNFINISHED_CLIP if found.is_frame else "")

    def save_classes(self) -> None:
        """Of an image's copies, the first gives its class. A later import may correct that."""
        today, classes = class_names(self.project), self.names.classes
        paths = ImagePath.objects.filter(image__in=[image for _, image in self.files])
        offered = {
            (pk, classes.get(path) or classes.get(file_of(path)))
            for pk, path in paths.values_list("image_id", "path")
        }
        named: dict[int, tuple[Image, str]] = {}
        mistaken: dict[int, tuple[Image, str]] = {}
        for found, image in self.files:
            name = classes.get(found.file.path)
            given = given_class(self.origin, image, today)
            kept = given if given and (image.pk, given) in offered else None
            if name is None and given and not kept and self._is_mistaken(image, found, given):
                mistaken[image.pk] = (image, given)
            elif name is None:
                self.note(image, found.file.path, NO_CLASS)
            elif kept is None and image.pk not in named:
                named[image.pk] = (image, name)
            elif name != (kept := kept or named[image.pk][1]):
                self.note(image, found.file.path, f"The same image has the class “{kept}” already.")
        for image, name in map(named.__getitem__, give_classes(self.origin, list(named.values()))):
            self.note(image, image.path, f"“{name}” replaces the class from an earlier import.")
        taken_back = [each for pk, each in mistaken.items() if pk not in named]
        take_back_classes(self.origin, [image for image, _ in taken_back])
        for image, name in taken_back:
            self.note(
                image, image.path, f"“{name}” is no class, so its earlier label is taken back."
            )

    def _is_mistaken(self, image: Image, found: Found, given: str) -> bool:
        return not image.is_reference and given in self.names.no_classes(found.file.path)

    def save_references(self) -> None:
        classes = self.names.classes
        named = [(i.pk, classes[f.file.path]) for f, i in self.files if f.file.path in classes]
        refused = set(make_references(self.project, [pk for pk, _ in named]))
        for found, image in self.files:
            if image.pk in refused:
                self.note(image, found.file.path, CANNOT_BE_REFERENCE)
        self.save_classes()
        today = class_names(self.project)
        given = {image.pk: today.get(image.named_class_id or 0) for _, image in self.files}
        agreed = [(pk, name) for pk, name in named if pk not in refused and given[pk] == name]
        show_as_examples(self.project, agreed)
