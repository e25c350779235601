import socket
import sqlite3
import ssl
import subprocess
import threading
from contextlib import closing, suppress

import pytest
from kombu import Connection

from annotator.jobs import broker


def test_redis_over_tls_is_refused_an_unknown_certificate(tmp_path):
    pem = tmp_path / "server.pem"
    make = f"req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout {pem} -out {pem}"
    subprocess.run(["openssl", *make.split()], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)

    def greet():
        with suppress(OSError):
            while True:
                with suppress(ssl.SSLError):
                    context.wrap_socket(server.accept()[0], server_side=True).close()

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=greet, daemon=True).start()
        url = f"rediss://127.0.0.1:{server.getsockname()[1]}/0"
        for query, fault in (("", "self.signed"), (f"?ssl_ca_certs={pem}", "mismatch")):
            with pytest.raises(Exception, match=fault):
                Connection(broker.verifying(url + query)).ensure_connection(max_retries=0)


@pytest.mark.parametrize("folder", ["plain", "a%20b?c;d#é+"])
def test_the_embedded_broker_delivers_in_order_and_keeps_nothing(tmp_path, folder):
    (tmp_path / folder).mkdir()
    path = tmp_path / folder / "broker.sqlite3"
    broker.prepare(path, ["quick"])
    with Connection(broker.url_for(path), transport=broker.TRANSPORT) as connection:
        queue = connection.SimpleQueue("quick", no_ack=True)
        for number in range(5):
            queue.put(number)
        assert [queue.get_nowait().payload for _ in range(5)] == list(range(5))
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("SELECT count(*) FROM kombu_message").fetchone() == (0,)
