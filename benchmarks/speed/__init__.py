"""The speed and memory figures."""
