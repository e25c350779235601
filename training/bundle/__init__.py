"""A trained model on its own, with no database and no network.

from training.bundle import Classifier

classifier = Classifier.load("model")
print(classifier.predict("photo.jpg").label)
"""

from training.bundle.classifier import Classifier, Prediction
from training.bundle.manifest import UnreadableBundle
from training.bundle.matcher import Match, Matcher

__all__ = ["Classifier", "Match", "Matcher", "Prediction", "UnreadableBundle"]
