"""The Celery application. It has one task, which names a job row."""

from functools import cache

from celery import Celery
from django.conf import settings

from annotator.core import home
from annotator.jobs import broker
from annotator.jobs.kinds import Queue

TASK_NAME = "samekind.run_job"


@cache
def application() -> Celery:
    app = Celery("samekind", fixups=[])
    app.conf.update(
        # A lost message costs nothing, as the sweeper sends another for any job still waiting.
        task_acks_late=False,
        task_ignore_result=True,
        task_publish_retry=False,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        worker_redirect_stdouts=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        # It touches only tasks that are acknowledged late, but Celery warns while it is off.
        worker_cancel_long_running_tasks_on_connection_loss=True,
    )
    if settings.REDIS_URL:
        app.conf.broker_url = settings.REDIS_URL
        app.conf.broker_transport_options = {
            # An answer's request sends a message, and must not wait long for a Redis that hangs.
            "socket_connect_timeout": 2,
            "socket_timeout": 5,
            "socket_keepalive": True,
            "max_retries": 0,
        }
    else:
        path = home.create() / "broker.sqlite3"
        broker.prepare(path, list(Queue))
        app.conf.broker_url = broker.url_for(path)
        app.conf.broker_transport = broker.TRANSPORT
    return app
