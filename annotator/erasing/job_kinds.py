from annotator.jobs.kinds import JobKind, Queue

SCRUB = JobKind(
    "scrub",
    "Removing erased images' traces",
    "annotator.erasing.traces.scrub",
    Queue.FILES,
    automatic=True,
    must_succeed=True,
)
