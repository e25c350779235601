"""The goal for the labels: what a certificate costs, and whether it can be trusted."""
