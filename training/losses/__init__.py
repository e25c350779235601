"""The losses of Duan and Príncipe, "Labels, Information, and Computation"."""
