"""Real PostgreSQL, Redis and S3 servers on loopback, each in a temporary folder of its own."""

import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import pytest

from benchmarks.product import wait_for

HOST = "127.0.0.1"
_given_out = set()


def free_port():
    """Below the range that outgoing connections use, so it stays free while its server is down."""
    for port in range(20_000 + os.getpid() % 100 * 100, 32_000):
        with suppress(OSError), socket.create_server((HOST, port)):
            if port not in _given_out:
                _given_out.add(port)
                return port
    raise RuntimeError("No port is free.")


def find_program(name):
    debian = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
    path = shutil.which(name, path=os.pathsep.join([*debian, os.environ["PATH"]]))
    return path or pytest.skip(f"needs {name} on PATH")


def are_gone(processes):
    def is_alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        return False

    return not any(map(is_alive, processes))


class Server:
    program: str
    account = None

    def __enter__(self):
        self.path = find_program(self.program)
        self.port = free_port()
        with ExitStack() as self.stack:
            parent = "/tmp" if self.account else None  # Root's TMPDIR may be closed to others.
            self.folder = Path(tempfile.mkdtemp(prefix=f"samekind-{self.program}-", dir=parent))
            self.stack.callback(shutil.rmtree, self.folder, ignore_errors=True)
            self.log = self.stack.enter_context((self.folder / "log").open("w"))
            self.prepare()
            self.process = None
            self.stack.callback(self.stop)
            self.start()
            self.stack = self.stack.pop_all()
        return self

    def __exit__(self, *error):
        self.stack.close()

    def prepare(self):
        pass

    def launch(self, command):
        streams = {"stdout": self.log, "stderr": self.log}
        return subprocess.Popen(map(str, command), cwd=self.folder, user=self.account, **streams)

    def start(self):
        self.process = self.launch([self.path, *self.arguments()])

        def is_ready():
            assert self.process.poll() is None, (self.folder / "log").read_text()
            return self.is_ready()

        wait_for(is_ready)

    def kill(self):
        """With no warning, like a crash."""
        if self.process and self.process.poll() is None:
            parent = psutil.Process(self.process.pid)
            parent.suspend()  # So that it starts no more children.
            family = [*parent.children(recursive=True), parent]
            for member in family:
                with suppress(psutil.NoSuchProcess):
                    member.kill()
            self.process.wait()
            wait_for(lambda: are_gone(family))

    def stop(self):
        self.kill()


class Redis(Server):
    """It saves nothing, so a restart loses every message."""

    program = "redis-server"

    def arguments(self):
        return ["--bind", HOST, "--port", self.port, "--save", ""]

    def variables(self):
        return {"REDIS_URL": f"redis://{HOST}:{self.port}/0"}

    def client(self):
        import redis

        return redis.Redis(HOST, self.port)

    def is_ready(self):
        from redis.exceptions import ConnectionError

        with suppress(ConnectionError):
            return self.client().ping()
        return False


class PostgreSQL(Server):
    program = "postgres"
    # It refuses to run as root.
    account = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None

    def prepare(self):
        if self.account:
            shutil.chown(self.folder, self.account)
        initdb = [Path(self.path).with_name("initdb"), "-D", "data", "-U", "samekind"]
        options = ["--auth=trust", "--no-sync", "--encoding=UTF8", "--no-locale"]
        assert self.launch(initdb + options).wait() == 0, (self.folder / "log").read_text()

    def arguments(self):
        # fsync guards against the machine's crashing. These tests only kill processes.
        return ["-D", "data", "-h", HOST, "-p", self.port, "-k", "", "-c", "fsync=off"]

    def variables(self):
        return {"DATABASE_URL": f"postgresql://samekind@{HOST}:{self.port}/postgres"}

    def is_ready(self):
        import psycopg

        with suppress(psycopg.OperationalError), psycopg.connect(*self.variables().values()):
            return True
        return False

    def stop(self):
        """Politely, so that it gives back its shared memory."""
        if self.process and self.process.poll() is None:
            self.process.send_signal(signal.SIGQUIT)
            self.process.wait()


class ObjectStore(Server):
    """SeaweedFS."""

    program = "weed"
    BUCKET, ACCESS_KEY, SECRET_KEY = "samekind", "tests", "not-a-secret"

    def prepare(self):
        keys = [{"accessKey": self.ACCESS_KEY, "secretKey": self.SECRET_KEY}]
        identity = {"name": "tests", "credentials": keys, "actions": ["Admin"]}
        (self.folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        parts = ("master", "volume", "filer")
        self.ports = {f"{part}.port{grpc}": free_port() for part in parts for grpc in ("", ".grpc")}
        self.ports |= {"s3.port": self.port, "s3.port.grpc": free_port(), "s3.port.iceberg": 0}

    def arguments(self):
        return [
            *("server", "-dir=.", f"-ip={HOST}", f"-ip.bind={HOST}", "-master.telemetry=false"),
            *("-s3", "-s3.config=s3.json", "-master.volumeSizeLimitMB=64", "-volume.max=32"),
            *("-volume.minFreeSpace=0", "-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock"),
            *(f"-{name}={port}" for name, port in self.ports.items()),
        ]

    def variables(self):
        return {
            "SAMEKIND_S3_ENDPOINT": f"http://{HOST}:{self.port}",
            "SAMEKIND_S3_BUCKET": self.BUCKET,
            "SAMEKIND_S3_REGION": "us-east-1",
            "SAMEKIND_S3_ACCESS_KEY": self.ACCESS_KEY,
            "SAMEKIND_S3_SECRET_KEY": self.SECRET_KEY,
        }

    def is_ready(self):
        from botocore.exceptions import BotoCoreError, ClientError

        from annotator.core import backends, object_store

        store = object_store.ObjectStore(**backends.file_storage(self.variables())["OPTIONS"])
        with suppress(BotoCoreError, ClientError):
            if not store.bucket.creation_date:
                store.bucket.create()
            return store.bucket.put_object(Key="ready", Body=b"x" * 2000)
        return False
