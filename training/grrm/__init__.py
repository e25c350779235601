"""Generalised robust risk minimisation, after Mazuelas and Pérez.

"General supervision via probabilistic transformations": equations and tables are that paper's.
"""
