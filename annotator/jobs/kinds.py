"""The kinds of job. Each app declares its own in a `job_kinds` module."""

from dataclasses import dataclass
from enum import StrEnum


class Queue(StrEnum):
    """One worker serves each, so that slow work never holds up quick work."""

    QUICK = "quick"  # quick rounds
    FILES = "files"  # imports and exports
    EMBED = "embed"  # short work with the body: embedding and predicting
    SLOW = "slow"  # deep rounds and simulations


@dataclass(frozen=True)
class JobKind:
    name: str
    label: str
    # The dotted path of `handler(run) -> result`, so that the web process never imports torch.
    handler: str
    queue: Queue
    # A project has at most one such job waiting and one running.
    coalesces: bool = False
    # How long a new job waits, so that requests which follow it closely share it.
    gather_seconds: float = 0
    # Nobody asked for it, so nobody would ask again: it waits out a full disk, and is not kept.
    automatic: bool = False
    # After it has failed or been cancelled, it is tried again until it succeeds.
    must_succeed: bool = False

    def __post_init__(self) -> None:
        KINDS[self.name] = self


KINDS: dict[str, JobKind] = {}

# A parameter that names a path which the job reads. Only a worker that can see it takes the job.
NEEDS_PATH = "path"
