"""A private project with one of everything, in which every name is hostile."""

from dataclasses import dataclass
from pathlib import Path

from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import URLResolver, get_resolver, reverse
from django.utils.http import urlencode

from annotator.accounts.tokens import issue_token
from annotator.exchange.exporting.archives import start_export
from annotator.exchange.exporting.options import ExportOptions, Format
from annotator.exchange.importing import uploads
from annotator.exchange.parsing.options import Options
from annotator.gallery.maps import current_map
from annotator.image_imports.estimate import preview_name
from annotator.image_imports.starting import create_import, start_import
from annotator.images import storage
from annotator.images.models import ImageRole
from annotator.projects.access import Access
from annotator.projects.creation import create_project
from annotator.projects.models import Project, Role
from annotator.questions.models import Lane, Reason, Turn
from annotator.questions.queue import Draft
from annotator.review.queue import waiting_items
from annotator.review.settling import settle, settlements
from annotator.review.walls import answer_wall, own_walls
from annotator.rounds.job_kinds import QUICK_ROUND
from annotator.rounds.versions import latest_version
from annotator.tables import csv_lines
from annotator.team.people.invitations import invite
from annotator.team.people.members import set_role
from tests.access.rules import RULES, Who
from tests.factories import CLASSES, give_label, give_pair, run_jobs, write_photos

# A formula, a way out of an attribute, markup for a page, and a link for a chart's label.
HOSTILE = """=1+1"'><i id=hostile><a href=hostile>"""
SECRET_CLASSES = {name: f"{HOSTILE}secret-{name}" for name in CLASSES}


@dataclass
class World:
    project: Project
    people: dict[Who, User]
    things: dict[str, object]
    exports: list[int]

    def url(self, name, who=Who.OWNER, slug="fruit"):
        token = self.people[who].tokens.get().pk if who in self.people else 1
        things = self.things | {"own token": token}
        parts = {part: things[thing] for part, thing in RULES[name].parts.items()}
        if "<slug:slug>" in str(ROUTES[name].pattern):
            parts["slug"] = slug
        query = f"?{urlencode({'subject': HOSTILE})}" if name == "erasing:subject" else ""
        return reverse(name, kwargs=parts) + query


def routes(patterns, prefix=""):
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            namespace = f"{pattern.namespace}:" if pattern.namespace else ""
            yield from routes(pattern.url_patterns, prefix + namespace)
        else:
            yield f"{prefix}{pattern.name}", pattern


ALL_ROUTES = list(routes(get_resolver().url_patterns))
ROUTES = dict(ALL_ROUTES)


def methods_of(name):
    if view := getattr(ROUTES[name].callback, "cls", None):
        return [each for each in ("get", "post", "put", "patch", "delete") if hasattr(view, each)]
    return ["get", "post"]


def build_world(folder: Path) -> World:
    people = {who: User.objects.create_user(who.name.lower()) for who in Who if who}
    create_project("Other", owner=people[Who.OUTSIDER])
    settings = {"instructions": HOSTILE, "private": True, "is_demo": True, "image_size": 32}
    names = list(SECRET_CLASSES.values())
    project = create_project(HOSTILE, slug="fruit", classes=names, seed=1, **settings)
    Project.objects.filter(pk=project.pk).update(currency='"<i>', hourly_rate=10)
    for who, user in people.items():
        issue_token(user, HOSTILE)
        if who >= Who.ANNOTATOR:
            set_role(project, user, who.name.lower())
    owner = Access(project, people[Who.OWNER], Role.OWNER)
    things = _add_images(project, folder / HOSTILE)
    things |= _add_answers(owner, people)
    invite(owner, Role.ANNOTATOR, HOSTILE)
    formats = (Format.LABELS, Format.LOG, Format.CSV)
    run_jobs()
    exports = [start_export(owner, ExportOptions(each), True).pk for each in formats]
    things["unconfirmed export"] = start_export(owner, ExportOptions()).pk
    current_map(project)
    waiting_items(project)
    run_jobs()
    version = latest_version(project)
    things |= {
        "wrong secret": "wrong",
        "webhook": _add_webhook(project),
        "class": project.classes.first().pk,
        "member": people[Who.ANNOTATOR].pk,
        "member name": "annotator",
        "invitation": project.invitations.get().pk,
        "export": exports[0],
        "answer import": project.answer_imports.get().pk,
        "round job": project.jobs.filter(kind=QUICK_ROUND.name).last().pk,
        "version": version.pk,
        "version number": version.number,
        "group number": 1,
        "project table": "curve",
        "version table": "classes",
    }
    return World(project, people, things, exports)


def _add_webhook(project):
    webhook = project.webhooks.create(url=f"http://127.0.0.1/{HOSTILE}")
    webhook.deliveries.create(event="webhook.test", next_try_at=None, attempts=1, error=HOSTILE)
    return webhook.pk


def _add_images(project, folder):
    for path in list(write_photos(folder, per_class=8).rglob("*.png")):
        path.rename(folder / f"{HOSTILE}secret-{path.name}")
    (folder / f"{HOSTILE}secret.jpg").write_text("not an image")
    start_import(project, folder)
    run_jobs()
    image = project.images.filter(role=ImageRole.POOL).order_by("path").first()
    project.images.filter(pk=image.pk).update(subject=HOSTILE)
    finished, upload = project.imports.get(), create_import(project, user=None, name=HOSTILE)
    storage.put(preview_name(upload, 0), storage.read_original(image))
    source = project.sources.create(location=str(folder), trouble=HOSTILE)
    things = {"image": image.pk, "import": finished.pk, "upload": upload.pk, "source": source.pk}
    return things | {"preview": 0}


def _add_answers(owner, people):
    project, annotator = owner.project, people[Who.ANNOTATOR]
    for name, secret in SECRET_CLASSES.items():
        images = project.images.filter(path__contains=name).order_by("path")
        first, second, *rest = images.filter(role=ImageRole.POOL)
        for image in (first, *images.filter(role=ImageRole.AUDIT)):
            give_label(owner.user, image, secret)
        give_pair(annotator, first, second, True)
    give_label(people[Who.REVIEWER], first, SECRET_CLASSES["apple"])
    settle(owner, f"one_of:{rest[0].pk}:{project.classes.get(name=secret).pk}")
    row = [first.path, rest[1].path, 1, HOSTILE]
    table = "".join(
        csv_lines(["image1", "image2", "same", "annotator"], [row], ["image1", "image2"])
    )
    upload = SimpleUploadedFile(f"{HOSTILE}.csv", table.encode())
    job = uploads.start_import(owner, upload, Options(), preview=False)
    question = Draft("pair", [first.pk, second.pk], Reason.PLANNED).question(project, Lane.PERSONAL)
    question.save()
    Turn.objects.bulk_create(Turn(question=question, user=user) for user in people.values())
    answer_wall(owner, project.classes.get(name=secret).pk, [second.pk], [], 5)
    return {
        "ruling": settlements(project).get().pk,
        "answers job": job.pk,
        "question": question.pk,
        "wall answer": own_walls(owner).get().pk,
    }
