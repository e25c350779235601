"""The way of a file: listed (`files`), read and stored (`examining`), then given rows (`batch`)."""

from annotator.images.importing.starting import import_is_running, start_import

__all__ = ["import_is_running", "start_import"]
