"""Names, instructions and file names stay text in pages, headers and spreadsheets."""

import csv
from io import StringIO

from tests.access.rules import RULES, Who
from tests.access.world import methods_of


def test_hostile_names_stay_text(world, visit):
    urls = [world.url(name) for name in RULES if "get" in methods_of(name)]
    urls += [f"/api/v1/projects/fruit/exports/{pk}/table/" for pk in world.exports]
    version = f"/api/v1/projects/fruit/models/{world.things['version']}"
    urls += [f"{version}/{table}.csv" for table in ("imports", "confusion")]
    faults, met = [], {"text/html": 0, "text/csv": 0}
    for url in urls:
        reply = visit(Who.OWNER, "get", url)
        kind, text = reply.get("Content-Type", "").split(";")[0], reply.body.decode(errors="ignore")
        if kind in met and "hostile" in text:
            met[kind] += 1
        if kind == "text/html" and any(mark in text for mark in ("<i id=h", "<a href=h", '"<i>')):
            faults.append(f"{url} lets markup through")
        cells = [c for row in csv.reader(StringIO(text)) for c in row] if kind == "text/csv" else []
        if any(cell.startswith("=") for cell in cells):
            faults.append(f"{url} holds a formula")
        if b"hostile" in reply.serialize_headers() or reply["X-Content-Type-Options"] != "nosniff":
            faults.append(f"{url} has an unsafe header")
    assert not faults, "\n".join(faults)
    assert met["text/html"] >= 20 and met["text/csv"] >= 5
