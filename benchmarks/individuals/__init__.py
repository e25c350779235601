"""The figures in docs/savings.md."""
