"""The list of every recorded file with its SHA-256. It only ever grows, a release at a time."""

import hashlib
from pathlib import Path

HERE = Path(__file__).parent
LIST = "SHA256SUMS"


def listed(root=HERE):
    lines = (root / LIST).read_text("utf-8").splitlines()
    return {name: digest for digest, name in (line.split("  ", 1) for line in lines)}


def _on_disk(root, pattern):
    files = sorted(filter(Path.is_file, root.glob(f"{pattern}/**/*")))
    return {
        file.relative_to(root).as_posix(): hashlib.sha256(file.read_bytes()).hexdigest()
        for file in files
    }


def is_listed(version, root=HERE):
    return any(name.startswith(f"{version}/") for name in listed(root))


def add(version, root=HERE):
    if is_listed(version, root):
        raise ValueError(f"{LIST} already has {version}.")
    with (root / LIST).open("a", encoding="utf-8", newline="\n") as stream:
        stream.writelines(f"{sha}  {name}\n" for name, sha in _on_disk(root, version).items())


def differences(root=HERE):
    old, new = listed(root), _on_disk(root, "[0-9]*")
    return sorted(
        f"{name} was {'added' if name not in old else 'changed' if name in new else 'removed'}"
        for name in old.keys() | new.keys()
        if old.get(name) != new.get(name)
    )
