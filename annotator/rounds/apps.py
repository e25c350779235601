from importlib import import_module

from django.apps import AppConfig


class RoundsConfig(AppConfig):
    name = "annotator.rounds"

    def ready(self) -> None:
        import_module("annotator.rounds.triggers")  # It listens to the floors below.
