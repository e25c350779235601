"""The job that previews or imports an upload."""

from typing import Any

from annotator.core.errors import Refusal
from annotator.exchange.importing.importer import import_answers
from annotator.exchange.importing.sources import table_in
from annotator.exchange.parsing.options import Ambiguous, Options
from annotator.jobs.running import Run
from annotator.jobs.uploads import read_upload
from annotator.tables import TableError


def run_import(run: Run) -> dict[str, Any]:
    """A fault in the file fails an import, but is a preview's result."""
    params, user = run.params, run.job.created_by
    options, preview = Options(**params["options"]), params["preview"]
    try:
        content = table_in(read_upload(params["stored"]))
        return import_answers(
            run.project, params["name"], content, options, preview=preview, user=user
        )
    except TableError as error:
        if not preview:
            raise Refusal(f"Nothing was imported. {error}") from error
        problem: dict[str, Any] = {"errors": str(error).split("\n")}
        if isinstance(error, Ambiguous):
            problem |= {"option": error.option, "choices": error.choices}
        return problem
