"""Checks of what the dashboard claims: its intervals, its forecast and its speed."""
