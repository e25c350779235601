from annotator.jobs.kinds import JobKind, Queue

_HANDLERS = "annotator.image_imports"

IMPORT = JobKind("import_images", "Importing images", f"{_HANDLERS}.job.run_import", Queue.FILES)
ESTIMATE = JobKind(
    "estimate_import", "Sizing up an import", f"{_HANDLERS}.estimate.run_estimate", Queue.FILES
)
CHECK = JobKind(
    "check_sources",
    "Checking the images' sources",
    f"{_HANDLERS}.in_place.checking.run_check",
    Queue.FILES,
    coalesces=True,
    automatic=True,
)
TABLE = JobKind(
    "import_image_table",
    "Importing subjects or references",
    f"{_HANDLERS}.tables.run_table_import",
    Queue.FILES,
)
SESSIONS = JobKind(
    "capture_subjects",
    "Giving subjects by capture time",
    f"{_HANDLERS}.sessions.give_session_subjects",
    Queue.FILES,
)
