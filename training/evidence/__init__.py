"""Answers as evidence: noisy views of hidden classes, behind one likelihood interface."""

from training.evidence.answers import Answers
from training.evidence.class_sets import ClassSets
from training.evidence.collection import Evidence
from training.evidence.not_classes import NotClasses
from training.evidence.one_of import OneOf
from training.evidence.pairs import Pairs
from training.evidence.sources import Channel, ErrorRates, Source

__all__ = [
    "Answers",
    "Channel",
    "ClassSets",
    "ErrorRates",
    "Evidence",
    "NotClasses",
    "OneOf",
    "Pairs",
    "Source",
]
