"""Rosters, as people, spreadsheets and learning platforms write them."""

import pytest

from handfoot_harness.errors import UsageError
from handfoot_harness.league.accounts.roster import Invitee, read_roster

CLASS = [Invitee("Ada Byron", "ada@example.org"), Invitee("Zoë O'Neil", "zoe@example.org")]
CLEAN = "name,email\nAda Byron,ada@example.org\nZoë O'Neil,zoe@example.org\n"
SPLIT = "Ada,Byron,ada@example.org,1\nZoë,O'Neil,zoe@example.org,2\n"
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Bot (17)
,,,,,Manual Posting
    Points Possible,,,,,10.00
"Byron, Ada",11,s1,ada,Cards,9.00
"Student, Test",12,,8f2c,Cards,
"""
BRIGHTSPACE = """\
OrgDefinedId,Username,Last Name,First Name,Email,End-of-Line Indicator
#20410037,#abyron,Byron,Ada,ada@example.org,#
"""
CLASSROOM = "identifier,github_username,github_id,name\nada,abyron,1,Ada Byron\nbo,,,\n"


@pytest.fixture
def read(tmp_path):
    def read(saved, **options):
        (path := tmp_path / "class.csv").write_bytes(saved.encode() if isinstance(saved, str) else saved)
        return read_roster(str(path), **options)

    return read


@pytest.mark.parametrize(
    ("saved", "options"),
    [
        (CLEAN, {}),
        (CLEAN.encode("utf-8-sig"), {}),
        (CLEAN.replace(",", "\t").encode("utf-16"), {}),
        (CLEAN.replace(",", ";").replace("\n", "\r\n").encode("cp1252"), {}),
        (CLEAN.encode("mac_roman"), {"encoding": "macintosh"}),
        ("Card games\n\n" + CLEAN.replace("name,email", " Full Name , E-mail ").replace("'", "’"), {}),
        ("#,name,email\n#1,Ada Byron,ada@example.org\n,,\n#2,Zoë O'Neil,zoe@example.org", {}),
        ("First name,Last name,Email,Id\n" + SPLIT, {}),
        ("Vorname,Nachname,E-Mail-Adresse,Gruppen\n" + SPLIT, {}),
        ("Vorname,Name,E-Mail,Gruppen\n" + SPLIT, {}),
        ("Курс 1\nИмя,Фамилия,Почта,Группа\n" + SPLIT, {"columns": ["имя", "Фамилия"]}),
        ("名,姓,メール,組\n" + SPLIT, {"columns": ["1", "2"]}),
        (SPLIT, {"columns": ["1", "2"], "has_header": False}),
    ],
)
def test_a_roster_is_read_however_it_was_saved(read, saved, options):
    assert read(saved, **options).invitees == CLASS


def test_a_plain_list_needs_no_header_and_an_address_is_not_made_public(read):
    assert read("# 2030\nAda\n\nbo@example.org\n").invitees == [
        Invitee("Ada"),
        Invitee("bo", "bo@example.org"),
    ]


@pytest.mark.parametrize(
    ("saved", "options", "names", "note"),
    [
        (CANVAS, {}, ["Byron, Ada"], "Skipped line 3, 'Points Possible"),
        (CANVAS.replace("Points Possible", "Mögliche Punkte"), {}, ["Byron, Ada"], "Skipped line 3"),
        (CANVAS, {"columns": ["SIS Login ID"]}, ["ada"], "test student"),
        ("ID,Student\n,Points Possible\n1,ada\n", {}, ["ada"], "Skipped line 2"),
        ("name,mark\nada,9\nTotal,9\n", {}, ["ada"], "Skipped line 3, 'Total,9'"),
        (BRIGHTSPACE, {}, ["abyron"], "from 'Username'"),
        (BRIGHTSPACE, {"columns": ["OrgDefinedId"]}, ["20410037"], ""),
        ("Username,Bot Points Grade,End-of-Line Indicator\n#abyron,,#\n", {}, ["abyron"], ""),
        (CLASSROOM, {}, ["ada", "bo"], "from 'identifier'"),
        (CLASSROOM.replace("bo,,,", "bo,bb,2,Bo Bell"), {}, ["ada", "bo"], "from 'identifier'"),
        ("ada\nbob\nStudent\ncarl\n", {"has_header": False}, ["ada", "bob", "Student", "carl"], ""),
        ("Cards\nStudent\ncarl\n", {"columns": ["Student"]}, ["carl"], "Skipped line 1, 'Cards'"),
        ("Cards\n\nStudent\ncarl\n", {}, ["carl"], "Skipped line 1, 'Cards'"),
        ("name\nada\n#bo\nname\n", {}, ["ada"], "Skipped line 3, '#bo'"),
        ("Nimi\nada\n", {}, ["Nimi", "ada"], "the first user is 'Nimi'"),
        ("Ада\n".encode("cp1251"), {"encoding": "windows-1251"}, ["Ада"], ""),
        ("Gonçalves Conceição\n".encode("cp1252"), {}, ["Gonçalves Conceição"], ""),
    ],
)
def test_every_guess_and_every_skipped_line_is_reported(read, saved, options, names, note):
    roster = read(saved, **options)
    assert [each.name for each in roster.invitees] == names
    assert note in "\n".join(roster.notes)


@pytest.mark.parametrize(
    ("saved", "options", "message"),
    [
        ("ada\nbo\nADA\n", {}, "lines 1 and 3"),
        ("ada\n=1+1\n", {}, "line 2: .* cannot be a user's name"),
        ("<script>\n", {}, "cannot be a user's name"),
        ("House\n", {}, "reserved"),
        ("Byron, Ada\n", {}, "header"),
        ("user,email\nada,none\n", {}, "not an email address"),
        ("user,team\nada,N/A\nbo,N/A\n", {}, "line 2: 'N/A' looks like no team"),
        ("team,user\n1,ada\n#N/A,bo\n", {}, "line 3: '#N/A' looks like no team"),
        ("team,user\n#REF!,ada\n1,bo\n", {}, "line 2: '#REF!' cannot be a team's name"),
        ("user,email\n", {}, "names nobody"),
        ("ada\nbob\nStudent\ncarl\n", {}, "line 3, 'Student', could be a header or a user.* --no-header"),
        ("Etunimi,Sukunimi\nAda,Byron\n", {}, "'Etunimi,Sukunimi'.* --column HEADING"),
        (CLEAN, {"columns": ["nimi"]}, "no column 'nimi'. Line 1 is 'name,email'"),
        (CLEAN, {"columns": ["3"]}, "from 1 to 2"),
        ("Ада\n".encode("cp1251"), {}, "--encoding"),
        ("王伟\n".encode("gbk"), {}, "--encoding"),
        (CLEAN, {"encoding": "klingon"}, "no encoding called 'klingon'"),
        (CLEAN, {"encoding": "ascii"}, "not a text file in ascii"),
    ],
)
def test_a_doubtful_roster_is_refused_whole(read, saved, options, message):
    with pytest.raises(UsageError, match=message):
        read(saved, **options)


def test_a_teams_number_is_the_same_with_a_decimal_point(read):
    roster = read("team,user\n10.0,ada\n10,bo\n,cy\n1.10,di\n")
    assert [each.team for each in roster.invitees] == ["10", "10", "", "1.10"]
