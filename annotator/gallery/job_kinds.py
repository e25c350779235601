from annotator.jobs.kinds import JobKind, Queue

DRAW_MAP = JobKind(
    "draw_map", "Drawing the map", "annotator.gallery.layout.draw_map", Queue.EMBED, coalesces=True
)
SEARCH = JobKind(
    "search", "Searching by words", "annotator.gallery.ranking.rank_images", Queue.EMBED
)
