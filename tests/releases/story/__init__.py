"""A short life of a made-up installation, which leaves one of everything that can be stored.

The script gives every answer. It goes through commands, routes and forms where it can.
"""
