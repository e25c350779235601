from annotator.jobs.kinds import JobKind, Queue

EXPORT = JobKind(
    "export", "Export", "annotator.exchange.exporting.archives.run_export", Queue.FILES
)
IMPORT_ANSWERS = JobKind(
    "import_answers",
    "Import of answers",
    "annotator.exchange.importing.uploads.run_import",
    Queue.FILES,
)
