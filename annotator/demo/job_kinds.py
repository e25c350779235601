from annotator.jobs.kinds import JobKind, Queue

SIMULATED_ANSWERS = JobKind(
    "simulated_answers",
    "A simulated annotator is answering",
    "annotator.demo.simulated_annotator.run",
    Queue.FILES,
    coalesces=True,
)
