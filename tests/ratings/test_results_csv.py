import pytest

from handfoot_files.csv_cells import guard, unguard
from handfoot_files.text import decode
from handfoot_harness.errors import UsageError
from handfoot_harness.ratings import summarize
from handfoot_harness.ratings.results_csv import MAX_BOTS, read_tally

CLEAN = "a,b,score,deal\nada,zoë,1,1\nzoë,ada,0.5,1\nada,zoë,0,2\nzoë,ada,0,2\n"

SAVED_AS = {
    "BOM and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old Mac": CLEAN.replace("\n", "\r").encode(),
    "UTF-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "chess headings": CLEAN.replace("a,b,score", "White,Black,Result").encode(),
    "Windows-1252": CLEAN.encode("cp1252"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ",").encode(),
    "quoted decimal comma": CLEAN.replace("0.5", '"0,5"').encode(),
    "a title": f"Results, week 3\n\n{CLEAN}".encode(),
    "Excel's hint": f"sep=,\n{CLEAN}".encode(),
    "blank rows": CLEAN.replace("\n", "\n\n,,,\n").encode(),
    "spaces": CLEAN.replace(",", " , ").encode(),
    "letter case": CLEAN.replace("a,b,score", "A,B,Score").replace("zoë,ada", "ZOË,Ada").encode(),
    "other columns": "".join(f"x,{line},\n" for line in CLEAN.splitlines()).encode(),
    "two files joined": CLEAN.replace("ada,zoë,0,", "\ufeffa,b,score,deal\nada,zoë,0,").encode(),
    "chess scores": CLEAN.replace("0.5", "1/2-1/2").replace(",1,", ",1-0,").encode(),
    "a comment": f"{CLEAN}# more to come\n".encode(),
}


def rated(text):
    return summarize(read_tally(text, "games.csv"))


def test_rows_are_seen_from_the_bot_named_first():
    [pairing] = rated(CLEAN).pairings
    assert (pairing.a, pairing.wins, pairing.draws, pairing.losses) == ("ada", 2, 1, 1)
    assert pairing.pentanomial == (0, 0, 1, 1, 0)


def test_without_deals_there_is_no_pentanomial():
    [pairing] = rated("a,b,score\nx,y,1\nx,y,0\ny,x,0\n").pairings
    assert pairing.pentanomial is None and pairing.elo > 0


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_reads_the_same_however_it_was_saved(form):
    assert rated(decode(SAVED_AS[form], "games.csv", is_table=True)) == rated(CLEAN)


def test_rate_takes_the_encoding_that_it_asks_for(handfoot):
    (handfoot.folder / "games.csv").write_bytes("a,b,score\nИван,bo,1\n".encode("cp1251"))
    assert "--encoding" in handfoot("rate", "games.csv", status=2).stderr
    assert handfoot.json("rate", "games.csv", "--encoding", "windows-1251")["pairings"][0]["a"] == "Иван"


def test_margins_and_faults_are_read():
    rows = 'x,y,1,1,"1,200",\ny,x,1,1,200,\nx,y,1,2,,Crash\ny,x,1,2,5,\n'
    results = rated("a,b,score,deal,margin,fault\n" + rows)
    assert (results.pairings[0].margin.mean, results.pairings[0].forfeited_deals) == (6323.75, 1)
    assert {one.name: one.faults["crash"] for one in results.standings} == {"x": 0, "y": 1}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "is empty"),
        ("Results\nHome;Away;Goals\nx;y;1\n", "no column 'a'. Line 2 is 'Home,Away,Goals'"),
        ("a,b,score\n", "no games"),
        ("a,b,scroe\nx,y,1\n", "Is 'scroe' meant"),
        ("a,b,score,dael\nx,y,1,1\n", "Did you mean 'deal'"),
        ("a,b,score,score\nx,y,1,1\n", "two columns"),
        ("title\na,b,score\nx,y,1\nx,y,3\n", "line 4: the score is '3'"),
        ("a,b,score\nx,y,nan\n", "the score is 'nan'"),
        ("a,b,score\nx,y\n", "the score is ''"),
        ("a,b,score\nx,y,0,5\n", "4 values under 3 columns"),
        ("a,b,score\nx,X,1\n", "plays itself"),
        ("a,b,score\nx,,1\n", "need a name"),
        ("a,b,score,margin\nx,y,1,lots\n", "the margin is 'lots'"),
        ("a,b,score,fault\nx,y,1,bored\n", "the fault is 'bored'"),
        ("a,b,score,fault\nx,y,0.5,crash\n", "cannot be a draw"),
        pytest.param("a,b,score\n" + "".join(f"x,{n},1\n" for n in range(MAX_BOTS)), "limit", id="too many"),
    ],
)
def test_an_unusable_file_is_refused_with_the_cause(text, words):
    with pytest.raises(UsageError, match=words):
        rated(text)


def test_deals_are_shared_between_pairings_only_where_the_file_says_so():
    def games(same_deals):
        return "a,b,score,deal,same_deals\n" + f"x,ada,1,7,{same_deals}\nx,bo,0,7,{same_deals}\n" * 2

    assert [(one.a, one.b, one.score) for one in summarize(read_tally(games(1), "f")).comparisons] == [
        ("ada", "bo", -1)
    ]
    separate = summarize(read_tally(games(0), "f"))
    assert not separate.comparisons and separate.pairings[0].pentanomial == (0, 0, 0, 0, 1)
    with pytest.raises(UsageError, match="line 2: same_deals is 'maybe'"):
        read_tally(games("maybe"), "f")


@pytest.mark.parametrize("number", ["20410037", "007"])
def test_a_student_number_is_written_as_it_is_and_is_read_with_or_without_an_apostrophe(number):
    assert guard(number) == unguard(number) == unguard("'" + number) == number


def test_joined_runs_without_hashes_are_refused_because_their_bots_cannot_be_told_apart():
    run = "game,a,b,score,deal,swapped,a_points,b_points,margin,fault\n1,ada,bo,1,0,0,90,40,50,\n"
    assert rated(run).games == 1
    with pytest.raises(UsageError, match=r"line 4: game 1 comes twice.*handfoot report"):
        rated(run + run)
    header, game = run.splitlines(keepends=True)
    with pytest.raises(UsageError, match="line 3: game 1 comes twice"):
        rated(header.replace("fault", "fault,a_hash,b_hash") + game + game)
    assert rated((run + run).replace("game", "row")).games == 2
