"""Cost, accuracy and model progress."""
