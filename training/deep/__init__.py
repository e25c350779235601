"""Training the body itself: the first paper's algorithm, and the product's deep rounds."""
