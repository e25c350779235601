from annotator.jobs.kinds import JobKind, Queue

FIND_CONFLICTS = JobKind(
    "find_conflicts",
    "Looking for answers to review",
    "annotator.team.review.finding.run",
    Queue.QUICK,
    coalesces=True,
)
SCRUB = JobKind(
    "scrub",
    "Removing erased images' traces",
    "annotator.team.erasing.traces.run",
    Queue.FILES,
    automatic=True,
)
