"""Running work under a cap on memory and CPU time, which a busy machine does not change."""

import resource
import signal
from contextlib import contextmanager

import psutil


@contextmanager
def capped(megabytes=600, seconds=10):
    def stop(number, frame):
        raise SystemExit(f"Over {seconds} s of CPU time")  # past any `except Exception`

    limits, handler = resource.getrlimit(resource.RLIMIT_DATA), signal.signal(signal.SIGPROF, stop)
    in_use = psutil.Process().memory_info().data
    resource.setrlimit(resource.RLIMIT_DATA, (in_use + megabytes * 2**20, limits[1]))
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, handler)
        resource.setrlimit(resource.RLIMIT_DATA, limits)
