class Refusal(Exception):
    """Something the user can put right. Commands, jobs and the API show the message as it is."""
