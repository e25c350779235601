"""How well each person answers."""
