import mlcroissant

from tests.annotator.groups.conftest import API, command, rows_of
from tests.factories import give_pair, run_jobs


def now_and_after_a_round(team):
    """Edits show at once, and a round keeps them."""
    now = team.groups(), team.names()
    run_jobs()
    assert (team.groups(), team.names()) == now
    return now


def test_a_merge_keeps_the_named_group_and_can_be_undone(sorted_team, project, owner):
    team, before = sorted_team, sorted_team.groups()
    apple, plum = (project.images.get(pk=team.of(name)[0]) for name in ("apple", "plum"))
    denial = give_pair(owner, apple, plum, False).statements
    apples, plums = before[apple.pk], before[plum.pk]
    team.edit("name", group=plums, name="=Victoria")
    merge = team.edit("merge", groups=[apples, plums])
    groups, names = now_and_after_a_round(team)
    assert {groups[pk] for pk in team.of("apple") + team.of("plum")} == {plums}
    assert apples not in names and names[plums] == "=Victoria"
    assert denial.get().overruled_by
    assert team.client.get(f"/projects/fruit/groups/{apples}/").url.endswith(f"/{plums}/")
    assert f"part of group {plums}" in team.edit("name", 400, group=apples, name="x")["detail"]

    team.edit("undo", edit=merge["id"])
    groups, names = now_and_after_a_round(team)
    assert groups == before and names[plums] == "=Victoria" and not denial.get().overruled_by
    team.edit("undo", 400, edit=merge["id"])


def test_an_untouched_name_on_a_stale_page_undoes_no_naming(sorted_team):
    team = sorted_team
    plums = team.groups()[team.of("plum")[0]]
    assert 'name="was" value=""' in team.client.get(f"/projects/fruit/groups/{plums}/").text
    team.edit("name", group=plums, name="Victoria")
    for typed, stands in (("", "Victoria"), ("Opal", "Opal")):
        form = {"action": "name", "group": plums, "was": "", "name": typed}
        team.client.post("/projects/fruit/groups/change/", form, format="multipart")
        assert team.names()[plums] == stands


def test_a_number_leads_on_through_several_merges(sorted_team):
    team, before = sorted_team, sorted_team.groups()
    first, second, last = (before[team.of(name)[0]] for name in ("apple", "lime", "plum"))
    for gone, kept in ((first, second), (second, last)):
        team.edit("name", group=kept, name=f"Number {kept}")
        team.edit("merge", groups=[gone, kept])
        team.edit("name", group=kept, name="")
        run_jobs()
    assert team.client.get(f"/projects/fruit/groups/{first}/").url.endswith(f"/{last}/")


def test_a_split_holds_against_appearance_and_the_name_stays_behind(sorted_team):
    team, before = sorted_team, sorted_team.groups()
    limes, leaving = before[team.of("lime")[0]], team.of("lime")[1:]
    team.edit("name", group=limes, name="Kaffir")
    split = team.edit("split", images=leaving)
    groups, names = now_and_after_a_round(team)
    (new,) = {groups[pk] for pk in leaving}
    assert new > max(before.values()) and groups[team.of("lime")[0]] == limes
    assert (names[limes], names[new]) == ("Kaffir", None)
    assert len(team.listed(f"image-groups/?group={new}&limit=7")) == 29
    team.edit("undo", edit=split["id"])
    assert now_and_after_a_round(team) == (
        before,
        {**dict.fromkeys(before.values()), limes: "Kaffir"},
    )


def test_a_move_is_the_same_in_the_api_and_the_export(sorted_team, tmp_path):
    team, before = sorted_team, sorted_team.groups()
    stray, plums = team.of("apple")[0], before[team.of("plum")[0]]
    move = team.edit("move", images=[stray], group=plums)
    command("export", "fruit", tmp_path / "out", "--format", "groups")
    text = (tmp_path / "out" / "groups.csv").read_text()
    assert text.startswith("path,group,name,source,confidence\n")
    listed = team.listed("image-groups/")
    described = mlcroissant.Dataset(tmp_path / "out" / "croissant.json").records("groups")
    assert sorted(row["groups/group"] for row in described) == sorted(e["group"] for e in listed)
    assert {
        (r["path"], int(r["group"]), r["source"], float(r["confidence"])) for r in rows_of(text)
    } == {(each["path"], each["group"], each["source"], each["confidence"]) for each in listed}
    assert next(each["source"] for each in listed if each["id"] == stray) == "answered"
    assert now_and_after_a_round(team)[0] == before | {stray: plums}
    team.edit("split", images=[stray])
    assert "Undo it first" in team.edit("undo", 400, edit=move["id"])["detail"]


def test_a_name_can_be_changed_and_removed_but_not_shared(sorted_team):
    team = sorted_team
    one, other, _ = team.names()
    team.edit("name", group=one, name="Elsa")
    assert "merge them" in team.edit("name", 400, group=other, name="elsa")["detail"]
    for name in ("Nala", ""):
        team.edit("name", group=one, name=name)
        assert now_and_after_a_round(team)[1][one] == (name or None)


def test_bad_edits_change_nothing(sorted_team, project):
    team, count = sorted_team, project.group_edits.count()
    number, apples = team.groups()[team.of("apple")[0]], team.of("apple")
    for action, given, words in [
        ("merge", {"groups": [number, number]}, "different groups"),
        ("merge", {"groups": [number, 10**6]}, "no group 1000000"),
        ("join", {}, "one of: merge"),
        ("merge", {}, "give groups"),
        ("split", {"images": apples}, "whole group"),
        ("split", {"images": []}, "Select from"),
        ("split", {"images": [7]}, "Image 7"),
        ("move", {"images": apples[:1], "group": number}, "already"),
        ("move", {"images": apples[:1], "group": 0}, "no group 0"),
        ("name", {"group": number, "name": "x" * 300}, "at most"),
    ]:
        assert words in str(team.edit(action, 400, **given))
    assert project.group_edits.count() == count and team.is_right()
    assert team.client.get(f"{API}/groups/?cursor=x").status_code == 400
    assert team.client.get("/projects/fruit/groups/?find=²&page=x&order=y").status_code == 200
