"""Fixtures that run the workspace's file tools in this process."""

import pytest

from tests.support.workspace import DiskStore, InProcessWorkspace


@pytest.fixture(scope="module")
def _disk_store():
    disk_store = DiskStore()
    yield disk_store
    disk_store.server.close()


@pytest.fixture
def disk_store(_disk_store):
    _disk_store.objects, _disk_store.parts, _disk_store.fetched = {}, (), []
    return _disk_store


@pytest.fixture
def workspace(tmp_path, disk_store, monkeypatch):
    return InProcessWorkspace(tmp_path / "workspace", disk_store, monkeypatch)
