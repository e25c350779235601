from annotator.jobs.kinds import JobKind, Queue

DEEP_ROUND = JobKind(
    "deep_round", "Deep training", "annotator.rounds.deep.job.run", Queue.SLOW, coalesces=True
)
# Only the worker that would train knows whether it has a GPU.
GPU_CHECK = JobKind(
    "gpu_check",
    "Checking whether deep training is due",
    "annotator.rounds.deep.job.start_if_on_gpu",
    Queue.SLOW,
    coalesces=True,
)
