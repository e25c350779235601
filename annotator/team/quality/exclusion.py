from django.contrib.auth.models import User
from django.http import Http404

from annotator.projects.access import Access
from annotator.questions.decisions import set_person_excluded


def set_answers_excluded(access: Access, user: User | None, excluded: bool) -> User:
    """Leave out, or bring back, the answers of a member or of someone who once answered."""
    project = access.project
    if user is None or not (
        project.memberships.filter(user=user).exists()
        or project.answers.filter(author=user).exists()
    ):
        raise Http404("Nobody of that name has a part in this project.")
    set_person_excluded(access, user.pk, excluded)
    return user
