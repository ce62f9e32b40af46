"""The flags of `handfoot league grades`."""


def test_grades_never_replace_the_leagues_own_files(handfoot, league):
    for name in ("league.db", "league.toml"):
        before = (file := league.folder / name).read_bytes()
        assert name in handfoot("league", "grades", league.folder, "--out", file, status=2).stderr
        assert file.read_bytes() == before


def test_grades_reads_the_deadline_that_freeze_prints_and_says_how(handfoot, league):
    chicago, shanghai = {"TZ": "CST6"}, {"TZ": "CST-8"}
    frozen = handfoot("league", "freeze", league.folder, "--at", "2135-03-01 11:59 PM", env=chicago).stdout
    assert "open until 2135-03-01 23:59-06:00." in frozen
    grades = handfoot("league", "grades", league.folder, "--before", "2135-03-01 23:59-06:00", env=shanghai)
    assert "before 2135-03-02 13:59+08:00." in grades.stderr
