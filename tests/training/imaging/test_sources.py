import io
import os
import shutil
import tarfile
import zipfile

import pytest

from training.imaging import UnreadableImage, UnreadableSource, open_source

FILES = {
    "a/1.JPG": b"one",
    "b/1.JPG": b"two",
    "café/猫 (1).png": b"three",
    "no-extension": b"four",
}
LITTER = ["__MACOSX/a/._1.JPG", "a/.DS_Store", "b/Thumbs.db", ".git/HEAD", "a/@eaDir/1.JPG"]


def contents(source):
    """Each file's bytes, or why it cannot be read."""
    found = {}
    with open_source(source) as files:
        for file in reversed(files):
            try:
                found[file.path] = file.read()
            except UnreadableImage as error:
                found[file.path] = str(error)
    return found


def write_zip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return path


@pytest.fixture
def folder(tmp_path):
    root = tmp_path / "photos"
    for name, data in (FILES | dict.fromkeys(LITTER, b"litter")).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)
    return root


@pytest.mark.parametrize("packing", [None, "zip", "tar", "gztar", "bztar", "xztar"])
def test_folders_and_archives_give_the_same_files_without_litter(folder, tmp_path, packing):
    source = shutil.make_archive(tmp_path / "packed", packing, folder) if packing else folder
    assert contents(source) == FILES


def test_one_file_is_a_source(folder):
    assert contents(folder / "a" / "1.JPG") == {"1.JPG": b"one"}


@pytest.mark.skipif(os.name != "posix", reason="needs links, pipes and names as bytes")
def test_links_stay_inside_the_folder(folder, tmp_path):
    (tmp_path / "secret.jpg").write_bytes(b"secret")
    (folder / "out.jpg").symlink_to(tmp_path / "secret.jpg")
    (folder / "up").symlink_to(tmp_path)
    (folder / "loop").symlink_to(folder)
    (folder / "broken.jpg").symlink_to("gone.jpg")
    (folder / "in.jpg").symlink_to("a/1.JPG")
    os.mkfifo(folder / "pipe.jpg")

    found = contents(folder)

    assert found["in.jpg"] == b"one"
    assert "outside" in found["out.jpg"]
    assert "outside" in found["up"]
    assert "not followed" in found["loop"]
    assert "cannot be read" in found["broken.jpg"]
    assert "not an ordinary file" in found["pipe.jpg"]
    assert len(found) == len(FILES) + 6


def test_zip_entries_cannot_lead_outside(tmp_path):
    names = ["../up.jpg", "/etc/root.jpg", "a/../../up.jpg", "..\\back.jpg", "C:\\drive.jpg"]
    found = contents(write_zip(tmp_path / "z.zip", dict.fromkeys([*names, "a\\in.jpg"], b"x")))
    assert found.pop("a/in.jpg") == b"x"
    assert ["outside" in reason for reason in found.values()] == [True] * len(names)


def test_tar_links_lead_only_to_its_own_files(tmp_path):
    links = [
        ("a/soft.jpg", tarfile.SYMTYPE, "1.jpg"),
        ("hard.jpg", tarfile.LNKTYPE, "a/1.jpg"),
        ("out.jpg", tarfile.SYMTYPE, "../secret.jpg"),
        ("root.jpg", tarfile.LNKTYPE, str(tmp_path / "secret.jpg")),
    ]
    with tarfile.open(tmp_path / "t.tgz", "w:gz") as archive:
        member = tarfile.TarInfo("a/1.jpg")
        member.size = 3
        archive.addfile(member, io.BytesIO(b"one"))
        for name, kind, target in links:
            link = tarfile.TarInfo(name)
            link.type, link.linkname = kind, target
            archive.addfile(link)

    found = contents(tmp_path / "t.tgz")

    assert found["a/soft.jpg"] == found["hard.jpg"] == b"one"
    assert "outside" in found["out.jpg"]
    assert "outside" in found["root.jpg"]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("café/crème brûlée.jpg", "utf-8"),
        ("Größe/Äpfel.jpg", "cp850"),
        ("żółwie/mały żółw.jpg", "cp852"),
        ("кошки/рыжая кошка.jpg", "cp866"),
        ("ねこ/写真のコピー.jpg", "cp932"),
        ("我们的照片/这是一个在中国的大家庭.jpg", "gbk"),
        ("고양이/우리 집 사진.jpg", "cp949"),
    ],
)
def test_zip_names_without_a_stated_encoding(tmp_path, name, encoding):
    raw = name.encode(encoding)
    path = write_zip(tmp_path / "z.zip", {"Q" * len(raw): b"x"})
    path.write_bytes(path.read_bytes().replace(b"Q" * len(raw), raw))
    assert contents(path) == {name: b"x"}


def raw_zip(path, names):
    """Each entry holds its own name, which is written as these bytes and without a flag."""
    stand_ins = {chr(ord("Q") + index) * len(raw): raw for index, raw in enumerate(names)}
    content = write_zip(path, stand_ins).read_bytes()
    for stand_in, raw in stand_ins.items():
        content = content.replace(stand_in.encode(), raw)
    path.write_bytes(content)
    return path


def test_a_zip_may_mix_utf8_names_with_others(tmp_path):
    names = {"café/1.jpg": "café/1.jpg".encode(), "Größe/2.jpg": "Größe/2.jpg".encode("cp850")}
    assert contents(raw_zip(tmp_path / "z.zip", names.values())) == names


def test_a_guess_never_gives_two_files_one_name(tmp_path):
    # cp932 has two codes for “≒”.
    names = ["ねこ/写真のコピー".encode("cp932") + end for end in (b"\x81\xe0", b"\x87\x90")]
    assert sorted(contents(raw_zip(tmp_path / "z.zip", names)).values()) == names


@pytest.mark.parametrize("packing", ["zip", "gztar"])
def test_a_bomb_is_refused_unless_the_limit_is_raised(folder, tmp_path, monkeypatch, packing):
    monkeypatch.setenv("SAMEKIND_MAX_FILE_MB", "0.1")
    (folder / "zeros.bmp").write_bytes(bytes(1_000_000))
    archive = shutil.make_archive(tmp_path / "bomb", packing, folder)
    with pytest.raises(UnreadableSource, match="SAMEKIND_MAX_ARCHIVE_RATIO"):
        contents(archive)

    monkeypatch.setenv("SAMEKIND_MAX_ARCHIVE_RATIO", "5000")
    found = contents(archive)
    assert "larger than 100 kB" in found.pop("zeros.bmp")
    assert found == FILES


def test_a_zip_entry_that_understates_its_size_is_not_unpacked(tmp_path):
    path = write_zip(tmp_path / "z.zip", {"big.bmp": bytes(0x123456)})
    path.write_bytes(path.read_bytes().replace(b"\x56\x34\x12\0", b"\x10\0\0\0"))
    assert "cannot be read" in contents(path)["big.bmp"]


@pytest.mark.parametrize("packing", ["zip", "tar", "gztar"])
def test_a_cut_off_archive_is_refused(folder, tmp_path, packing):
    (folder / "a" / "noise.jpg").write_bytes(os.urandom(100_000))
    archive = shutil.make_archive(tmp_path / "cut", packing, folder)
    os.truncate(archive, 50_000)
    with pytest.raises(UnreadableSource, match=r"damaged or incomplete[^(]*$"):
        contents(archive)


@pytest.mark.parametrize(
    ("name", "reason"), [("clip.MOV", "ffmpeg"), ("scan.dcm", "DICOM"), ("all.rar", "Unpack")]
)
def test_other_kinds_of_source_get_advice(tmp_path, name, reason):
    with pytest.raises(UnreadableSource, match="no folder or file"):
        contents(tmp_path / name)
    (tmp_path / name).write_bytes(b"something")
    with pytest.raises(UnreadableSource, match=reason):
        contents(tmp_path / name)


def test_a_zip_entry_with_no_name_is_passed_over(tmp_path):
    with zipfile.ZipFile(archive := tmp_path / "set.zip", "w") as packed:
        packed.writestr("nameless", b"one")
        packed.writestr("a.jpg", b"two")
    archive.write_bytes(archive.read_bytes().replace(b"nameless", b"\0ameless"))
    assert contents(archive) == {"a.jpg": b"two"}
