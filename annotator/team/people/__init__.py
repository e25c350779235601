"""Members, invitations and password resets."""
