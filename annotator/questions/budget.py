"""What the budget still pays for. No answer is refused for want of money."""

from django.db.models import Sum

from annotator.projects.access import Access
from annotator.projects.models import Project

# Ten tenths add up to just under one.
ROUNDING = 1e-9


def is_spent(project: Project, money_spent: float) -> bool:
    return project.budget is not None and money_spent >= project.budget - ROUNDING


def pays(access: Access, money_spent: float) -> bool:
    """Whether the person's next answer is paid. Each is paid for one answer over the budget."""
    project = access.project
    if project.excluded_people.filter(user=access.user).exists():
        return False
    if project.budget is None or not is_spent(project, money_spent):
        return True
    last = project.answers.filter(author=access.user, cost__gt=0).order_by("-id").first()
    if last is None:
        return True
    since = project.answers.filter(id__gt=last.pk).aggregate(cost=Sum("cost", default=0))["cost"]
    return money_spent - since <= project.budget + ROUNDING
