"""The worker's job of ranking the images by how well they fit some words."""

from typing import Any

import numpy as np

from annotator.core.errors import Refusal
from annotator.core.ids import id_array
from annotator.jobs.running import Run
from annotator.rounds.backbones import open_reader
from annotator.rounds.features import embedded_count, load_features
from training.evidence.hints import likeness

BEST_KEPT = 2000


def rank_images(run: Run) -> dict[str, Any]:
    body = run.project.bodies.exclude(reader_folder="").filter(pk=run.params["body"]).first()
    if body is None:
        raise Refusal("The project's model changed meanwhile. Search again.")
    run.progress(0, message="Reading the words")
    words = open_reader(body).encode([run.params["text"]])
    # Counted first, so that images embedded meanwhile make the ranking look old, not whole.
    embedded = embedded_count(body)
    features = load_features(body)
    scores = likeness(features.matrix, words)[:, 0] if len(features.image_ids) else np.zeros(0)
    ranked = features.image_ids[np.lexsort((features.image_ids, -scores))]
    # An erased image's features stay until they are scrubbed.
    ranked = ranked[np.isin(ranked, id_array(run.project.images.values_list("id", flat=True)))]
    return {"image_ids": ranked[:BEST_KEPT].tolist(), "searched": len(ranked), "embedded": embedded}
