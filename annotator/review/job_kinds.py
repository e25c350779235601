from annotator.jobs.kinds import JobKind, Queue

FIND_CONFLICTS = JobKind(
    "find_conflicts",
    "Looking for answers to review",
    "annotator.review.queue.refill_queue",
    Queue.QUICK,
    coalesces=True,
)
