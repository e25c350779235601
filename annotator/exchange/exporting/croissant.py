"""Croissant metadata, by which data set catalogues and loaders understand an export's table."""

import hashlib
import json
import re
from pathlib import Path
from typing import Any

from annotator.exchange.exporting.files import Columns

FILE = "croissant.json"
MEDIA_TYPES = {
    ".csv": "text/csv",
    ".jsonl": "application/jsonlines",
    ".parquet": "application/x-parquet",
}
DATA_TYPES = {str: "sc:Text", int: "sc:Integer", float: "sc:Float"}
TERMS = (
    "citeAs column extract field fileProperty fileObject fileSet format includes isLiveDataset "
    "jsonPath key md5 parentField path recordSet references regex repeated replace samplingRate "
    "separator source subField transform equivalentProperty"
)
CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    **{term: f"cr:{term}" for term in TERMS.split()},
}
DESCRIPTIONS = {
    "pairs": "Pairs of images, each marked as of the same class or not.",
    "labels": "A class for every image, with where it came from.",
    "groups": "A group for every image, with where it came from.",
}


def write_croissant(table: Path, columns: Columns, title: str) -> None:
    """Beside the table. The licence and the citation are left for whoever publishes it."""
    with table.open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256").hexdigest()
    fields = [
        {
            "@type": "cr:Field",
            "@id": f"{table.stem}/{name}",
            "name": name,
            "dataType": DATA_TYPES[kind],
            "source": {"fileObject": {"@id": table.name}, "extract": {"column": name}},
        }
        for name, kind in columns.items()
    ]
    file = {
        "@type": "cr:FileObject",
        "@id": table.name,
        "name": table.name,
        "contentUrl": table.name,
    }
    metadata: dict[str, Any] = {
        "@context": CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": re.sub(r"[^A-Za-z0-9._-]+", "-", title),
        "description": f"{DESCRIPTIONS[table.stem]} Made with SameKind.",
        "distribution": [file | {"encodingFormat": MEDIA_TYPES[table.suffix], "sha256": digest}],
        "recordSet": [
            {"@type": "cr:RecordSet", "@id": table.stem, "name": table.stem, "field": fields}
        ],
    }
    table.with_name(FILE).write_text(json.dumps(metadata, indent=2) + "\n", "utf-8")
