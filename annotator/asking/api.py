from random import Random

from django.db.models import QuerySet
from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import PermissionDenied
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.asking import serializers
from annotator.asking.answering import give_answer, undo_answer
from annotator.asking.kinds import KINDS
from annotator.asking.leases import lease
from annotator.core import sql
from annotator.core.api import KeysetPagination, validated
from annotator.images.models import screen_url, thumbnail_url
from annotator.projects.access import Access, ProjectAPIView
from annotator.projects.classes import names_of
from annotator.projects.models import ImageClass, Project, Role
from annotator.questions.models import Question, Reason

# What measures the model or a person must not be led by the model.
UNAIDED = (Reason.AUDIT, Reason.VALIDATION, Reason.CHECK, Reason.SECOND_OPINION, Reason.CERTIFICATE)


class AnnotatorView(ProjectAPIView):
    write_role = Role.ANNOTATOR

    def check_permissions(self, request: Request) -> None:
        # A tab left open may still hold answers of the person who was signed in before.
        expected = request.headers.get("X-Expected-User")
        if expected and request.user.is_authenticated and expected != str(request.user.pk):
            raise PermissionDenied("Somebody else is signed in to this browser now.")
        super().check_permissions(request)


class LeaseView(AnnotatorView):
    @extend_schema(
        request=serializers.LeaseRequestSerializer, responses=serializers.LeaseSerializer
    )
    def post(self, request: Request, slug: str) -> Response:
        """Take questions to answer. Nobody else is given them for ten minutes."""
        asked = validated(serializers.LeaseRequestSerializer, request.data)
        count = min(asked["count"], serializers.MAX_LEASE)
        leased = lease(self.access, count, Random())
        suggestions = _suggestions(self.access, leased.questions)
        private = self.access.project.private
        questions = [
            {
                "id": question.pk,
                "kind": question.kind,
                "images": [{"id": pk, "url": screen_url(pk)} for pk in question.image_ids],
                "companions": [
                    list(map(thumbnail_url, ids)) for ids in question.companions if not private
                ],
                "revision": leased.revisions[question.pk],
                "suggestions": suggestions.get(question.pk, []),
            }
            for question in leased.questions
        ]
        # Only on request, as counting takes longer the more there are.
        answered = self._count_answers() if asked["with_answered"] else None
        return Response(
            {
                "questions": questions,
                "payable": leased.payable,
                "state": leased.state,
                "not_for_role": leased.not_for_role,
                "gives_labels": self.access.gives_labels,
                "notice": leased.notice or None,
                "answered": answered,
                "classes_revision": leased.classes_revision,
                "allow_new_classes": self.access.project.allow_new_classes,
            }
        )

    def _count_answers(self) -> int:
        return self.access.project.answers.filter(author=self.access.user).live().count()


def _suggestions(access: Access, questions: list[Question]) -> dict[int, list[str]]:
    """By question, today's names. Two classes that have been merged since are named once."""
    suggested = {
        each.pk: each.suggestions
        for each in questions
        if KINDS[each.kind].names_classes and each.reason not in UNAIDED and access.sees_classes
    }
    names = names_of(access.project, (pk for ids in suggested.values() for pk in ids))
    return {
        question: list(dict.fromkeys(names[pk] for pk in ids if pk in names))
        for question, ids in suggested.items()
    }


class AnswerView(AnnotatorView):
    def find_project(self) -> Project:
        try:
            (self.question,) = sql.select(Question, "id = %s", self.kwargs["id"])
            (project,) = sql.select(Project, "id = %s", self.question.project_id)
        except (ValueError, OverflowError):
            raise Http404("There is no such question.") from None
        return project

    @extend_schema(
        request=serializers.AnswerSerializer,
        responses={200: serializers.SavedSerializer, 409: serializers.ConflictSerializer},
    )
    def put(self, request: Request, id: int) -> Response:
        """Answer with `duration_ms` and exactly one other field. Safe to repeat."""
        reply = validated(serializers.AnswerSerializer, request.data)
        report_conflict = reply.pop("report_conflict")
        receipt = give_answer(self.access, self.question, **reply)
        if report_conflict and receipt.overtaken_by is not None:
            return _conflict(receipt.overtaken_by)
        return Response(
            {
                "question": id,
                "unpaid": receipt.unpaid,
                "state": receipt.state,
                "gives_labels": self.access.gives_labels,
            }
        )

    @extend_schema(
        parameters=[serializers.UndoSerializer],
        responses={204: None, 409: serializers.ConflictSerializer},
    )
    def delete(self, request: Request, id: int) -> Response:
        """Undo your answer, and get the question back. `revision` may also go in the body."""
        undo = validated(serializers.UndoSerializer, request.data or request.query_params)
        overtaken_by = undo_answer(self.access, self.question, undo.get("revision"))
        if undo.get("report_conflict") and overtaken_by is not None:
            return _conflict(overtaken_by)
        return Response(status=204)


def _conflict(revision: int) -> Response:
    detail = "You dealt with that question on another device, and what you said there stands."
    return Response({"detail": detail, "revision": revision}, status=409)


class WholeClassList(KeysetPagination):
    page_size = 1000


class ClassesView(ListModelMixin, ProjectAPIView):
    read_role = Role.ANNOTATOR
    serializer_class = serializers.ClassSerializer
    pagination_class = WholeClassList

    def get_queryset(self) -> QuerySet[ImageClass]:
        return self.access.project.classes.current()

    def get(self, request: Request, slug: str) -> Response:
        """The classes, oldest first. Not for annotators in a private project."""
        if not self.access.sees_classes:
            raise PermissionDenied("This project's classes are private.")
        return self.list(request)
