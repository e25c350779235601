"""Model versions and training jobs: the bridge from rows to arrays and back."""
