from io import StringIO

from django.core.management import call_command

from annotator.demo import simulated_annotator
from annotator.demo.job_kinds import SIMULATED_ANSWERS
from annotator.projects.models import Project
from tests.factories import run_jobs


def test_only_the_demo_takes_simulated_answers(project, owner, as_user, photos, monkeypatch):
    monkeypatch.setattr(simulated_annotator, "BATCHES", [6, 6])
    monkeypatch.setattr(simulated_annotator, "ERROR_RATE", 0)
    monkeypatch.setattr(simulated_annotator, "LONGEST_WAIT_SECONDS", 0)
    call_command("import_images", "fruit", str(photos), labels="truth", stdout=StringIO())
    url = "/projects/fruit/simulate-answers/"
    assert as_user(owner).post(url).status_code == 404

    Project.objects.update(is_demo=True)
    assert as_user(owner).post(url).status_code == 302
    run_jobs(SIMULATED_ANSWERS)
    assert list(project.answers.values_list("author__username", flat=True)) == ["simulated"] * 12
    for said in project.statements.all():
        if said.other:
            assert (said.claim == "same") == (said.image.true_class == said.other.true_class)
        else:
            assert said.class_ids == [said.image.true_class_id]
