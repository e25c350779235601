from django.conf import settings

from annotator.core.object_store import ObjectStore


class OwnPrefix(ObjectStore):
    """Each test has a `MEDIA_ROOT` of its own, and so a part of the bucket too."""

    location = property(lambda self: settings.MEDIA_ROOT.name, lambda self, value: None)
