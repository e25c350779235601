"""From a project's rows to a folder of files."""
