from annotator.jobs.kinds import JobKind, Queue

EMBEDDING = JobKind(
    "embedding",
    "Embedding images",
    "annotator.rounds.embedding.run",
    Queue.EMBED,
    coalesces=True,
    automatic=True,
)
EMBEDDING_LANE = JobKind(
    "embedding_lane",
    "Helping to embed images",
    "annotator.rounds.embedding.run_lane",
    Queue.EMBED,
    automatic=True,
)
QUICK_ROUND = JobKind(
    "quick_round",
    "Learning from the answers",
    "annotator.rounds.quick.run",
    Queue.QUICK,
    coalesces=True,
    gather_seconds=2,
    automatic=True,
)
