"""Deep rounds: training the backbone itself, and switching to it if it is better."""
