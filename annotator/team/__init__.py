"""Members, and the quality of their answers."""
