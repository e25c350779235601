from annotator.jobs.kinds import JobKind, Queue

LABELS_ALONE = JobKind(
    "labels_alone",
    "Comparing with full labels alone",
    "annotator.reports.comparison_job.compare",
    Queue.SLOW,
    coalesces=True,
)
RESCORING = JobKind(
    "rescoring",
    "Scoring earlier versions on new images",
    "annotator.reports.rescoring_job.rescore",
    Queue.SLOW,
    coalesces=True,
)
