"""The figures in docs/individuals.md."""
