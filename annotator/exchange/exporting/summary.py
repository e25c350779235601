"""An export's counts in words."""

WORDS = {
    "pairs": "Pairs",
    "same": "same",
    "images": "Images",
    "rows": "Rows",
    "answered": "answered",
    "inferred": "inferred",
    "predicted": "predicted",
    "unusable": "unusable",
    "without_class": "with no class yet",
    "dropped_for_splits": "pairs dropped because they would cross splits",
    "dropped_for_disjoint": "pairs dropped to keep each image in one pair",
    "images_in_conflict": "images left out of inferred pairs because their answers conflict",
}


def describe_counts(counts: dict[str, int]) -> str:
    """For example “Pairs: 120 (61 same; 20 inferred).”"""
    total = next((name for name in ("pairs", "images", "rows") if name in counts), None)
    if total is None:
        return ""
    details = [
        f"{counts[name]:,} {words}"
        for name, words in WORDS.items()
        if words.islower() and (counts.get(name) or (name in counts and "dropped" in name))
    ]
    return f"{WORDS[total]}: {counts[total]:,}" + (f" ({'; '.join(details)})." if details else ".")
