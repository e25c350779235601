"""The way of a file: listed (`files`), read and stored (`examining`), then given rows (`batch`)."""
