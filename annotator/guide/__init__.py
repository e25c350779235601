"""The three questions that start a project: its images, its classes and its goal."""
