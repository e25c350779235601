"""Bringing in another pretrained body in the background: the strong one, or the owner's choice."""
