import pytest
from django.urls import reverse


@pytest.fixture
def url(project):
    return lambda name, *parts: reverse(f"erasing:{name}", args=[project.slug, *parts])
