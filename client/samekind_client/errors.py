class SameKindError(Exception):
    """Every error of this package. The message says what to do."""


class Unreachable(SameKindError):
    """No SameKind server answers at that address, or it is having an outage."""


class NotAllowed(SameKindError):
    """The token is wrong, or its holder's role is too low."""


class NotFound(SameKindError):
    """There is no such project or thing, as far as this token can see."""


class Refused(SameKindError):
    """The request or its file was wrong, and nothing was changed."""


class JobFailed(SameKindError):
    """The server took the work, and could not finish it."""


class StillWaiting(SameKindError, TimeoutError):
    """The time ran out. The server goes on with the work."""
