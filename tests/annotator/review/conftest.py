import pytest
from django.urls import reverse


@pytest.fixture
def url(project):
    return lambda name, *parts: reverse(f"review:{name}", args=[project.slug, *parts])
