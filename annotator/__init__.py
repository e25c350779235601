"""The Django side of SameKind: everything with a database or a request."""
