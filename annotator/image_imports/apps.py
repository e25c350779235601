from importlib import import_module

from django.apps import AppConfig


class ImageImportsConfig(AppConfig):
    name = "annotator.image_imports"

    def ready(self) -> None:
        import_module("annotator.image_imports.in_place.listeners")
