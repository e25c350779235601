"""What every app stands on: settings, files, errors, commands and the plumbing of the API."""
