"""When to flag a prediction, decided on validation images that the model never trained on."""

from dataclasses import dataclass

import numpy as np

LEAST_IMAGES = 20
UNFAMILIAR_SHARE = 0.05
UNCERTAIN_SHARE = 0.1


@dataclass(frozen=True)
class Thresholds:
    """An image is flagged if it scores below the threshold. None means too little to judge by."""

    confidence: float | None = None
    familiarity: float | None = None
    # The accuracy asked of unflagged validation images, where enough of them had labels.
    target_accuracy: float | None = None
    validation_images: int = 0
    labelled_images: int = 0


def choose_thresholds(
    confidence: np.ndarray, familiarity: np.ndarray, right: np.ndarray, target_accuracy: float
) -> Thresholds:
    """From validation images' scores [n]. `right` [n] is 1, 0, or NaN where there is no label."""
    labelled = ~np.isnan(right)
    by_accuracy = labelled.sum() >= LEAST_IMAGES
    least_confidence = _flagging(UNCERTAIN_SHARE, confidence)
    if least_confidence is not None:
        # Being among a very good model's least sure does not make 99% uncertain.
        least_confidence = min(least_confidence, target_accuracy)
        if by_accuracy and right[labelled].mean() < target_accuracy:
            needed = _reaching(target_accuracy, confidence[labelled], right[labelled])
            least_confidence = max(least_confidence, needed)
    return Thresholds(
        confidence=least_confidence,
        familiarity=_flagging(UNFAMILIAR_SHARE, familiarity),
        target_accuracy=target_accuracy if by_accuracy else None,
        validation_images=len(right),
        labelled_images=int(labelled.sum()),
    )


def _flagging(share: float, scores: np.ndarray) -> float | None:
    """The conformal quantile: a new image like these falls below it with at most this chance."""
    if len(scores) < LEAST_IMAGES:
        return None
    return float(np.sort(scores)[int(share * (len(scores) + 1)) - 1])


def _reaching(target: float, confidence: np.ndarray, right: np.ndarray) -> float:
    """The lowest confidence from which upwards the predictions are accurate enough."""
    order = np.argsort(-confidence)
    descending = confidence[order]
    accuracy = right[order].cumsum() / np.arange(1, len(order) + 1)
    # A threshold cannot part images of equal confidence.
    last_of_equals = np.append(descending[1:] < descending[:-1], True)
    enough = descending[(accuracy >= target) & last_of_equals]
    return float(enough[-1] if len(enough) else np.nextafter(np.float32(1), 2))
