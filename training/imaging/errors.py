"""What can go wrong with a user's files. Each message is written for that user."""


class UnreadableImage(ValueError):
    """One file cannot be used. The others still can."""


class UnreadableSource(ValueError):
    """A whole folder or archive cannot be used."""
