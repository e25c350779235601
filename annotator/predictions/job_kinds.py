from annotator.jobs.kinds import JobKind, Queue

PREDICT = JobKind(
    "predict", "Classifying images", "annotator.predictions.answering.answer_request", Queue.EMBED
)
