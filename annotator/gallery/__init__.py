"""Browsing the images, their labels and the classes."""
