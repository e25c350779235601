"""Projects, their classes and members, and who may do what."""
