"""Working towards a share of right labels, and proving it. docs/learning.md has the method."""
