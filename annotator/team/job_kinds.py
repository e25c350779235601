from annotator.jobs.kinds import JobKind, Queue

FIND_CONFLICTS = JobKind(
    "find_conflicts",
    "Looking for answers to review",
    "annotator.team.review.finding.refill_queue",
    Queue.QUICK,
    coalesces=True,
)
SCRUB = JobKind(
    "scrub",
    "Removing erased images' traces",
    "annotator.team.erasing.traces.scrub",
    Queue.FILES,
    automatic=True,
    must_succeed=True,
)
