"""Table 3 and Figure 3 of "General supervision via probabilistic transformations"."""
