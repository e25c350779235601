"""What is known about the images. Nothing else decides it."""
