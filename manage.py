#!/usr/bin/env python
"""Django's entry point. `samekind X` and `python manage.py X` run the same commands."""

from annotator.core.cli import run_django_command

if __name__ == "__main__":
    run_django_command()
