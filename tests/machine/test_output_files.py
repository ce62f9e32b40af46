import pytest

from handfoot_harness.errors import UsageError
from handfoot_harness.machine.output_files import write_output


@pytest.mark.parametrize("name", ["league.db", "bot.py", "league.toml", "notes"])
def test_a_file_of_another_kind_is_never_replaced_even_through_a_link(tmp_path, name):
    precious = tmp_path / name
    precious.write_text("precious")
    (tmp_path / "link.csv").symlink_to(precious)
    for path in (precious, tmp_path / "link.csv"):
        with pytest.raises(UsageError):
            write_output(path, b"a,b", ".csv")
    (tmp_path / "twin.csv").hardlink_to(precious)
    write_output(tmp_path / "twin.csv", b"a,b", ".csv")
    assert precious.read_text() == "precious"


@pytest.mark.parametrize("name", ["luck.db", "games.db-wal", "league.lock"])
def test_a_missing_database_or_lock_is_not_created(tmp_path, name):
    with pytest.raises(UsageError, match="database or a lock"):
        write_output(tmp_path / name, b"a,b", ".csv")
    assert not any(tmp_path.iterdir())


def test_a_file_of_the_same_kind_is_replaced_and_stays_private(tmp_path):
    grades = tmp_path / "grades.CSV"
    write_output(grades, b"old", ".csv")
    grades.chmod(0o600)
    write_output(grades, b"new", ".csv")
    assert (grades.read_bytes(), grades.stat().st_mode & 0o777) == (b"new", 0o600)
    assert list(tmp_path.iterdir()) == [grades]
