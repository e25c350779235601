"""The linear heads that an owner can choose beside the default marginal likelihood."""

HEADS = ("cross_entropy", "hinge", "grrm")
