"""`samekind start` with real processes."""

import signal
import socket

import psutil
import pytest

from benchmarks.product import Product, wait_for
from tests.servers import are_gone


def answer(client, slug, count):
    classes = client.folder_classes(slug)
    for question in client.lease(slug, count):
        client.answer(question, classes, seconds=1)


def newest_model_has(client, slug, answer_count):
    models = client.call("GET", f"projects/{slug}/models/")["results"]
    return models and models[0]["answer_count"] == answer_count


@pytest.mark.slow
def test_ctrl_c_stops_everything_and_the_demo_carries_on(tmp_path):
    product = Product(tmp_path)
    with product.started():
        client = product.client()
        wait_for(lambda: client.call("GET", "projects/demo-digits/")["image_count"])
        children = psutil.Process(product.process.pid).children(recursive=True)
        listening = [c.laddr.ip for p in children for c in p.net_connections() if not c.raddr]
        assert listening == ["127.0.0.1"]
        product.process.send_signal(signal.SIGINT)
        assert product.process.wait(60) == 0
        assert are_gone(children)

    with product.started():
        client.address = product.address.removeprefix("http://")
        wait_for(lambda: client.is_idle("demo-digits"))
        assert [project["image_count"] for project in client.listed("projects/")] == [1797]
        answer(client, "demo-digits", 12)
        wait_for(lambda: newest_model_has(client, "demo-digits", 12))
        [point, *_] = client.call("GET", "projects/demo-digits/curve/")["points"][::-1]
        assert point["accuracy_low"] < point["accuracy"] < point["accuracy_high"]

        # Even a supervisor that gets no chance to tidy up leaves nothing behind.
        children = psutil.Process(product.process.pid).children(recursive=True)
        product.process.kill()
        wait_for(lambda: are_gone(children))


def test_a_taken_port_gets_a_clear_message(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = Product(tmp_path).run("start", "--port", port, "--no-browser", check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("Starting SameKind")
    assert f"Port {port} is already in use" in done.stderr
    assert "Traceback" not in done.stderr
