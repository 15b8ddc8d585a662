"""A document from someone else reads no local table unasked. The user's own edited table is read again."""

import json
import zipfile

import pytest

import bvdesk
from bvdesk.core.errors import RowsWarning
from tests.document.privacy.marked import holds_marker, staff, staff_study


@pytest.fixture
def saved(tmp_path):
    """A diagnosis beside its table, which has since gained the markers."""
    table = staff(tmp_path / "a" / "staff.csv", marked=False)
    bvdesk.run(staff_study(table, advice=False)).save(tmp_path / "a" / "r.bvd", rows=True)
    staff(tmp_path / "a" / "staff.csv")
    return tmp_path / "a" / "r.bvd"


def reads_the_table(path, **options):
    bvdesk.run(bvdesk.load(path, **options).study).save(path.with_name("again.bvd"), rows=True)
    return holds_marker(path.with_name("again.bvd"))


def from_another_user(path, monkeypatch):
    monkeypatch.setenv("BVDESK_DATA", str(path.parent / "another-user"))
    return path


def with_other_columns(path, _monkeypatch):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    index = json.loads(members["result.json"])
    for entry in (*index["scenes"], *index["results"]):
        entry["study"]["settings"]["dataset"] |= {"types": {"team": "text"}, "is_received": False}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (members | {"result.json": json.dumps(index)}).items():
            archive.writestr(name, content)
    return path


def test_the_users_own_edited_table_is_read_again(saved):
    assert reads_the_table(saved)


@pytest.mark.parametrize("arrive", [from_another_user, with_other_columns])
def test_a_received_document_runs_on_its_stored_rows_unless_it_is_trusted(saved, monkeypatch, arrive):
    received = arrive(saved, monkeypatch)
    with pytest.warns(RowsWarning, match=r"staff\.csv was not read"):
        assert not reads_the_table(received)
    with pytest.warns(RowsWarning):  # saving it has not made it the user's own
        assert not reads_the_table(received.with_name("again.bvd"))
    assert reads_the_table(received, trust=True)


def test_a_document_without_rows_fetches_them_only_if_it_is_trusted(saved):
    bvdesk.load(saved).save(saved, rows=False)
    with pytest.raises(bvdesk.InputError, match=r"without its rows\. .*staff\.csv was not read"):
        reads_the_table(saved)
    assert reads_the_table(saved, trust=True)
    saved.with_name("staff.csv").unlink()
    with pytest.raises(bvdesk.InputError, match=r"There is no .*staff\.csv"):
        reads_the_table(saved, trust=True)
