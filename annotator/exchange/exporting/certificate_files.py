"""The certificate that goes with a label export: its record, its sample and a page to read."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from django.template.loader import render_to_string

from annotator.exchange.exporting.files import write_table
from annotator.knowledge.certified import (
    IN_ERROR,
    UNSAMPLED,
    Sealed,
    newest_certificate,
    sealed_in,
    why_outdated,
)
from annotator.knowledge.labels import NONE, Label
from annotator.knowledge.models import Certificate, Outdated
from annotator.projects.classes import last_names
from annotator.projects.models import Project
from annotator.questions.models import Stage
from annotator.reports.goal import record_of

if TYPE_CHECKING:
    from annotator.exchange.exporting.snapshot import Snapshot

RECORD, PAGE, SAMPLE = FILES = "certificate.json", "certificate.html", "certificate-sample.csv"
SAMPLE_COLUMNS: dict[str, type] = {"path": str, "checked_class": str, "error": int, "class": str}


@dataclass(frozen=True)
class Proof:
    certificate: Certificate
    sealed: Sealed | None
    outdated: Outdated | None


def read_proof(project: Project) -> Proof | None:
    if not project.has_goal or not (certificate := newest_certificate(project)):
        return None
    return Proof(certificate, sealed_in(certificate), why_outdated(certificate))


def write_certificate(table: Path, snapshot: "Snapshot", labels: list[Label]) -> dict[str, Any]:
    """Beside the table of labels. Returns the record, which is empty without a certificate."""
    if not (proof := snapshot.proof):
        return {}
    outdated = _compared(proof, snapshot, labels)
    with table.open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256").hexdigest()
    record = record_of(proof.certificate)
    record |= {
        "state": str(Stage.LABELLING if outdated else Stage.CERTIFIED),
        "goal": proof.certificate.goal,
        "certified_at": record["certified_at"].isoformat(timespec="seconds"),
        "out_of_date": bool(outdated),
        "out_of_date_reason": outdated and str(outdated.label),
        "table": table.name,
        "table_sha256": digest,
    }
    table.with_name(RECORD).write_text(json.dumps(record, indent=2) + "\n", "utf-8")
    context = {"project": snapshot.project, "certificate": proof.certificate, "outdated": outdated}
    page = render_to_string("exchange/certificate.html", context | {"record": record})
    table.with_name(PAGE).write_text(page, "utf-8")
    if proof.sealed and not outdated:
        write_table(table.with_name(SAMPLE), SAMPLE_COLUMNS, _sample_rows(proof.sealed, snapshot))
    return record


def _compared(proof: Proof, snapshot: "Snapshot", labels: list[Label]) -> Outdated | None:
    """Label by label, so that no export carries a certificate for other labels than its own."""
    if proof.sealed is None or proof.outdated not in (None, Outdated.UNREAD):
        return proof.outdated or Outdated.LABELS
    exported = sorted(
        (image.id, label.class_id or NONE)
        for image, label in zip(snapshot.images, labels, strict=True)
        if label.source != "unusable"
    )
    image_ids, class_ids = np.array(exported, np.int64).reshape(-1, 2).T
    if not np.array_equal(image_ids, proof.sealed.image_ids):
        return Outdated.IMAGES
    return proof.outdated if np.array_equal(class_ids, proof.sealed.certified) else Outdated.LABELS


def _sample_rows(sealed: Sealed, snapshot: "Snapshot") -> list[tuple[str, str, int, str]]:
    names, paths = last_names(snapshot.project), {image.id: image.path for image in snapshot.images}
    sample = sealed.take(sealed.verdict != UNSAMPLED)
    columns = sample.image_ids, sample.frozen, sample.verdict, sample.certified
    return sorted(
        (paths[pk], names.get(checked, ""), int(verdict == IN_ERROR), names.get(certified, ""))
        for pk, checked, verdict, certified in zip(*(c.tolist() for c in columns), strict=True)
    )
