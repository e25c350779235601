from annotator.jobs.kinds import JobKind, Queue

PREDICT = JobKind(
    "predict", "Classifying images", "annotator.predictions.classifiers.answer_request", Queue.EMBED
)
MATCH = JobKind(
    "match", "Matching images", "annotator.predictions.matchers.answer_request", Queue.EMBED
)
