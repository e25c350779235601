"""From a parsed file to rows in the database: all of it, or none."""
