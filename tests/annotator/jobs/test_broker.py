import sqlite3
from contextlib import closing

from kombu import Connection

from annotator.jobs import broker


def test_the_embedded_broker_delivers_in_order_and_keeps_nothing(tmp_path):
    path = tmp_path / "broker.sqlite3"
    broker.prepare(path, ["quick"])
    with Connection(broker.url_for(path), transport=broker.TRANSPORT) as connection:
        queue = connection.SimpleQueue("quick", no_ack=True)
        for number in range(5):
            queue.put(number)
        assert [queue.get_nowait().payload for _ in range(5)] == list(range(5))
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("SELECT count(*) FROM kombu_message").fetchone() == (0,)
