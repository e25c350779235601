"""Members, the quality of their answers, review and erasure."""
