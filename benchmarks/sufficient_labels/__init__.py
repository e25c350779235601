"""Table 1 and Theorem 5 of Duan and Príncipe, "Labels, Information, and Computation"."""
