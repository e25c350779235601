from annotator.jobs.kinds import JobKind, Queue

EMBEDDING = JobKind(
    "embedding",
    "Embedding images",
    "annotator.rounds.embedding.run",
    Queue.EMBED,
    coalesces=True,
    automatic=True,
)
# Jobs are stored, so this name and the keys "lane" and "lanes" of its params must stay.
EMBEDDING_SHARE = JobKind(
    "embedding_lane",
    "Helping to embed images",
    "annotator.rounds.embedding.run_share",
    Queue.EMBED,
    automatic=True,
)
READ_NAMES = JobKind(
    "read_names",
    "Reading the class names",
    "annotator.rounds.reading.run",
    Queue.EMBED,
    coalesces=True,
    automatic=True,
)
TESTING = JobKind(
    "testing",
    "Scoring the models on the test images",
    "annotator.rounds.testing_job.run",
    Queue.EMBED,
    coalesces=True,
    automatic=True,
)
NEW_BODY = JobKind(
    "new_body",
    "Bringing in another model",
    "annotator.rounds.new_body.job.run_new_body",
    Queue.SLOW,
    coalesces=True,
)
TRY_BODIES = JobKind(
    "try_bodies",
    "Trying other models",
    "annotator.rounds.new_body.comparison.run_comparison",
    Queue.SLOW,
    coalesces=True,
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
DEEP_ROUND = JobKind(
    "deep_round",
    "Deep training",
    "annotator.rounds.deep.job.run_deep_round",
    Queue.SLOW,
    coalesces=True,
)
# Only the worker that would train knows whether it has a GPU.
GPU_CHECK = JobKind(
    "gpu_check",
    "Checking whether deep training is due",
    "annotator.rounds.deep.job.start_if_on_gpu",
    Queue.SLOW,
    coalesces=True,
)
