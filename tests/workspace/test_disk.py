"""What is stored, and what a cold environment makes of it."""

import io
import os
import random
import stat
import tarfile

import pytest
import zstandard

from dormouse_tools.workspace.disk import archive, index, mirror
from dormouse_tools.workspace.disk.mirror import Mirror


def contents(root):
    def described(place):
        found = place.lstat()
        if place.is_symlink():
            return str(place.readlink())
        return stat.S_IMODE(found.st_mode), place.is_dir() or (place.read_bytes(), round(found.st_mtime, 3))

    return {name: described(root / name) for name in index.scan(root)}


def change_at_random(root, rng):
    names = ["a", "b", ".git", "é\n", os.fsdecode(b"\xff"), "long" * 40]
    place = root
    for _ in range(rng.randrange(3)):
        if (place := place / rng.choice(names)).is_symlink() or not place.is_dir():
            index.wipe(place)
            place.mkdir()
    place /= rng.choice(names)
    action = rng.choice(["file", "file", "same size", "link", "folder", "remove", "mode", "move"])
    is_real = place.exists() and not place.is_symlink()
    if action == "mode" and is_real:
        place.chmod(rng.choice([0o755, 0o700, 0o444, 0]))
        index.scan(root)  # So that the test can go on as a user who is not root.
    elif action == "same size" and is_real and place.is_file():
        before = place.stat()
        place.chmod(0o644)
        place.write_bytes(rng.randbytes(before.st_size))
        os.utime(place, ns=(before.st_atime_ns, before.st_mtime_ns))
    elif action == "move" and is_real and not os.path.lexists(root / "moved"):
        place.rename(root / "moved")
    else:
        index.wipe(place)
        if action == "file":
            place.write_bytes(rng.randbytes(rng.choice([0, 10, 5000])))
        elif action == "link":
            place.symlink_to(rng.choice(["a", "../b", "/nowhere"]))
        elif action == "folder":
            place.mkdir()


@pytest.mark.parametrize("seed", range(3))
def test_any_environment_restores_exactly_what_was_last_stored(tmp_path, disk_store, monkeypatch, seed):
    monkeypatch.setattr(mirror, "MAX_PARTS", 6)
    rng, stored = random.Random(seed), {}
    mirrors = [Mirror(tmp_path / "one"), Mirror(tmp_path / "two")]
    for _ in range(120):
        own, access = rng.choices(mirrors, [4, 1])[0], disk_store.access()
        own.restore(access)
        assert contents(own.root) == stored
        own.begin_change()
        for _ in range(rng.randrange(4)):
            change_at_random(own.root, rng)
        fate = rng.choices(["stored", "raised", "overtaken"], [8, 1, 1])[0]
        change = own.store(access) if fate != "raised" else None
        if fate == "stored":
            disk_store.commit(access, change)
            stored = contents(own.root)
        assert len(disk_store.parts) <= 6
    assert len(stored) > 10


def test_only_changes_travel(workspace, disk_store):
    rng = random.Random(1)
    workspace.put({f"data/{n}.bin": rng.randbytes(10_000) for n in range(100)} | {"count.txt": "0"})
    [snapshot] = disk_store.parts
    for n in range(60):
        workspace("edit_file", path="count.txt", old_string=str(n), new_string=str(n + 1))
        assert disk_store.parts[0] == snapshot and disk_store.parts[-1].size < 400
    assert not disk_store.fetched
    assert len(disk_store.parts) <= mirror.MAX_PARTS
    assert workspace.stored("count.txt") == b"60"


def test_what_was_deleted_stops_taking_room(workspace, disk_store, monkeypatch):
    monkeypatch.setattr(mirror, "SLACK_BYTES", 1000)
    workspace.put({"big.bin": random.Random(1).randbytes(100_000), "small.txt": "x"})
    workspace("delete_file", path="big.bin")
    assert sum(part.size for part in disk_store.parts) < 1000


@pytest.mark.parametrize(("limit", "most", "words"), [("MAX_BYTES", 20, "its limit is"), ("MAX_ENTRIES", 2, "at most")])
def test_past_a_limit_a_change_is_refused_and_the_last_good_state_stays(workspace, monkeypatch, limit, most, words):
    workspace.put({"kept.txt": "kept"})
    monkeypatch.setattr(index, limit, most)
    assert words in workspace.refusal("write_file", path="new/big.txt", content="x" * 30)
    assert workspace("list_dir") == "kept.txt  4 B"


def test_a_damaged_part_is_noticed_and_the_workspace_can_be_emptied(workspace, disk_store):
    workspace.put({"a.txt": random.Random(1).randbytes(3000)})
    data = disk_store.objects[name := disk_store.parts[0].name]
    for damaged in (data[:-9], data[:1500] + b"x" + data[1501:]):
        disk_store.objects[name], workspace.mirror = damaged, Mirror(workspace.root)
        assert workspace.result("list_dir").is_stale
    workspace("delete_file", path=".", recursive=True)
    workspace.mirror = Mirror(workspace.root)
    assert workspace("list_dir") == "The folder is empty."


@pytest.mark.parametrize("name", ["files/../outside/x", "files/link/x", "files//x"])
def test_an_archive_cannot_write_outside_its_folder(tmp_path, name):
    (tmp_path / "outside").mkdir()
    (root := tmp_path / "root").mkdir()
    (root / "link").symlink_to(tmp_path / "outside")
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as tar:
        tar.addfile(tarfile.TarInfo(name))
    with pytest.raises(archive.DamagedError):
        archive.unpack(io.BytesIO(zstandard.compress(file.getvalue())), root)
    assert not list((tmp_path / "outside").iterdir())


def test_folders_too_deep_to_name_can_be_wiped(tmp_path):
    (root := tmp_path / "root").mkdir()
    at = os.open(root, os.O_RDONLY)
    for _ in range(40):
        os.mkdir("d" * 200, dir_fd=at)
        at, above = os.open("d" * 200, os.O_RDONLY, dir_fd=at), at
        os.close(above)
    os.close(at)
    with pytest.raises(index.TooLargeError):
        index.scan(root)
    index.wipe(root)
    assert not root.exists()
