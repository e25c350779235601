"""Sources whose files stay where they are: checking, watching and moving them."""
