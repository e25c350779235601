from typing import Any
from urllib.parse import quote

from samekind_client.errors import NotFound
from samekind_client.http import Http, Json
from samekind_client.project import Project


class Client:
    """One person on one server. `progress` draws bars on stderr."""

    def __init__(self, url: str, token: str, *, progress: bool = True, retries: int = 6) -> None:
        self._http = Http(url, token, progress, retries)

    def projects(self) -> list[Json]:
        """The settings of each project that you can see."""
        return list(self._http.listed("projects/", "Listing projects"))

    def project(self, slug: str) -> Project:
        """The slug is the part of the project's address after /projects/."""
        try:
            return Project(
                self._http, self._http.call("GET", f"projects/{quote(slug, safe='')}/")["slug"]
            )
        except NotFound:
            slugs = ", ".join(each["slug"] for each in self.projects()) or "none"
            raise NotFound(f"You have no project {slug!r}. Yours are: {slugs}.") from None

    def create_project(self, name: str, **settings: Any) -> Project:
        """Settings are the API's fields, such as `classes` and `label_goal`."""
        made = self._http.call("POST", "projects/", json={"name": name, **settings})
        return Project(self._http, made["slug"])
