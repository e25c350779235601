from django.apps import AppConfig


class RoundsConfig(AppConfig):
    name = "annotator.rounds"

    def ready(self) -> None:
        from annotator.projects.revisions import evidence_changed
        from annotator.rounds.deep.triggers import consider_deep_round
        from annotator.rounds.triggers import request_round
        from annotator.rounds.versions import version_published

        evidence_changed.connect(request_round)
        version_published.connect(consider_deep_round)
