from django.apps import AppConfig
from django.db.models.signals import post_delete, post_save


class TeamConfig(AppConfig):
    name = "annotator.team"

    def ready(self) -> None:
        from annotator.projects.models import Membership
        from annotator.team.people.members import withdraw_reset_links

        post_save.connect(withdraw_reset_links, sender=Membership)
        post_delete.connect(withdraw_reset_links, sender=Membership)
