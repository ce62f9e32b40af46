"""Reviews through the library. No figure is pinned, because figures change with the evaluator's weights."""

import textwrap
from dataclasses import replace

import pytest

from handfoot import FAMILY, PARTNERS, Forfeit, Game, Reason, Rules, steps
from handfoot_bot import load
from handfoot_harness import HandfootError, position
from handfoot_harness.frames import build_frames
from handfoot_harness.frames.stored_games import read_game
from handfoot_harness.model.games import Note, PlayedGame
from handfoot_harness.reviews import cache
from handfoot_harness.reviews.game_review import game_mistakes
from handfoot_harness.reviews.game_selection import select_games
from handfoot_harness.reviews.runner import review, review_source
from handfoot_harness.reviews.win_chances import turning_points, win_chances
from handfoot_harness.starters.language import Language
from handfoot_harness.store.games import GameStore
from handfoot_harness.tournament.settings import TUNING_KEY, RunSettings
from tests.reviews.reviewed_games import ONE_ROUND, Expert, Steady, game, write_records
from tests.starters.toolchains import require_toolchain


@pytest.fixture
def records(tmp_path):
    return write_records(tmp_path / "games.jsonl", map(game, range(1, 5)))


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HANDFOOT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / cache.FILE_NAME


def write_folder(folder, settings, record, notes=()):
    GameStore.create(folder, settings)
    with GameStore.open(folder, write=True) as store:
        store.add(PlayedGame(replace(record, pairing="0-1", deal=0, swapped=False), notes=notes))
    return str(folder)


def forfeited(number):
    unfinished = Game.from_seed("", ONE_ROUND, deal=1)
    for action in game(1).rounds[0].actions[:20]:
        unfinished.apply(action)
    unfinished.forfeit(Forfeit(0, Reason.CRASH))
    return replace(unfinished.record(), game=number, seats=("ada", "bo"))


def test_a_planted_flaw_is_a_leak_with_examples_that_can_be_opened(records):
    expert, ada = review(records, jobs=1).bots
    assert (expert.name, expert.loss, expert.agreement, expert.leaks) == ("bo", 0, 1, ())
    assert (ada.name, ada.games) == ("ada", 4) and 0 < ada.agreement < 1 and ada.loss95 > 0
    assert ada.loss == pytest.approx(sum(leak.loss for leak in ada.leaks), abs=1)
    assert [leak.loss for leak in ada.leaks] == sorted((leak.loss for leak in ada.leaks), reverse=True)
    [wilds] = [leak for leak in ada.leaks if leak.kind == "discarded-wild"]
    assert wilds.loss > 0 and wilds.examples
    for example in wilds.to_json()["examples"]:
        here = position(records, game=example["game"], step=example["step"])
        assert here.played == example["played"] and here.played.card.is_wild
        assert example["better"] in here.view.legal and example["cost"] > example["cost95"]


def test_partners_who_play_as_expert_does_lose_nothing(tmp_path):
    record = game(1, Expert, Expert, replace(PARTNERS, rounds=2))
    bots = review(write_records(tmp_path / "game.json", [record]), jobs=1).bots
    assert [(bot.loss, bot.agreement) for bot in bots] == [(0, 1), (0, 1)]


def test_a_review_is_repeatable_and_a_second_look_computes_nothing(tmp_path, own_cache):
    file, jobs = write_records(tmp_path / "games.jsonl", [game(1), game(2)]), []

    def look():
        jobs.clear()
        return review_source(file, bot="ada", jobs=1, on_progress=lambda *done: jobs.append(done)).to_json()

    first = look()
    assert jobs
    assert look() == first and not jobs
    own_cache.write_bytes(b"damaged" * 1000)
    assert look() == first and jobs
    assert look() == first and not jobs


def test_new_weights_or_an_unusable_cache_mean_computing_again(own_cache, monkeypatch):
    key, chances = cache.game_key(game(1)), win_chances(game(1))
    monkeypatch.setattr(cache, "weights_version", lambda: "other")
    assert cache.game_key(game(1)) != key
    monkeypatch.setenv("HANDFOOT_CACHE", str(own_cache / "not-a-folder"))
    assert win_chances(game(1)) == chances


def test_forfeited_and_older_games_are_left_out_and_counted(tmp_path):
    file = write_records(tmp_path / "games.jsonl", [game(1), game(2), game(3), forfeited(4)])
    result = review(file, bot="BO", max_games=2, jobs=1)
    assert [each.number for each in result.selection.games] == [2, 3]
    data = result.to_json()
    assert (data["bots"][0]["games"], data["forfeited_games"], data["older_games"]) == (2, 1, 1)
    assert review(file, game=4, bot="bo", jobs=1).game.win_chances[-1] == 0
    with pytest.raises(HandfootError, match=r"Every game in .* was forfeited"):
        review(write_records(tmp_path / "bad.jsonl", [forfeited(1), forfeited(2)]))


def test_a_leagues_bot_is_found_by_its_name_without_the_version(tmp_path):
    versions = [
        replace(game(n), seats=("ada@1", f"bo@{version}")) for n, version in ((1, 10), (2, 9), (3, 10))
    ]
    file = write_records(tmp_path / "league.jsonl", versions)
    assert [(bot.name, bot.games) for bot in review(file, bot="bo", jobs=1).bots] == [("bo@10", 2)]
    with pytest.raises(HandfootError, match=r"no bot named 'adda'\. It has ada@1, bo@"):
        review(file, bot="adda")


def test_a_record_that_breaks_the_rules_is_refused(tmp_path):
    file = write_records(tmp_path / "games.jsonl", [game(1), replace(game(2), totals=(0, 0))])
    with pytest.raises(HandfootError, match=r"Game 2 of .* cannot be reviewed: totals"):
        review(file)


def test_other_rules_and_nameless_seats_are_reviewed(tmp_path):
    record = game(1, Steady, Steady, Rules(players=2, decks=2, hand_size=20, rounds=1, out_clean=1))
    result = review(write_records(tmp_path / "game.json", [replace(record, seats=None, game=None)]), jobs=1)
    assert {bot.name for bot in result.bots} == {"team 0", "team 1"}


def test_one_game_has_a_chance_for_each_frame_and_the_mistakes_that_a_replay_shows(records):
    record = game(1)
    found = review(records, game=1, jobs=1).game
    assert len(found.win_chances) == len(list(build_frames(record)))
    assert all(0 <= chance <= 1 for chance in found.win_chances)
    assert found.win_chances[-2:] == (1 - record.winner,) * 2
    assert found.mistakes and [each.mistake for each in found.mistakes] == game_mistakes(record)


def test_a_turning_point_is_the_turn_in_which_the_chance_swings():
    record = game(1)
    discard = [step for step in steps(record) if step.action.kind == "discard"][5]
    chances = [0.3 if step <= discard.number else 0.6 for step in range(len(win_chances(record)))]
    [point] = turning_points(record, chances)
    assert (point.step, point.seat, point.before, point.after) == (discard.number + 1, discard.seat, 0.3, 0.6)


def test_an_alternative_shows_where_it_chooses_differently_and_what_that_gains(records):
    [ada] = review(records, bot="ada", alternative="steady", jobs=1).bots
    assert [leak.kind for leak in ada.leaks] == ["discarded-wild"] and ada.loss > 0


def test_a_bot_agrees_with_itself_even_if_it_is_random_remembers_prints_and_makes_notes(tmp_path, capsys):
    chatty = """
        from handfoot_bot import Bot, run

        class Chatty(Bot):
            seen = 0

            def on_event(self, event):
                self.seen += event.__class__.__name__ == "Played" and event.seat != self.seat

            def act(self, view):
                print("thinking")
                self.note("a note ends an answer")
                return view.legal[(self.seen + self.rng.randrange(99)) % len(view.legal)]

        run(Chatty)
    """
    (path := tmp_path / "chatty.py").write_text(textwrap.dedent(chatty))
    kind = load(path)
    file = write_records(tmp_path / "games.jsonl", [game(n, kind, Steady) for n in (1, 2)])
    capsys.readouterr()
    [ada] = review(file, bot="ada", alternative=path, jobs=1).bots
    assert (ada.agreement, ada.leaks, capsys.readouterr().out) == (1, (), "")


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return 1 / 0", r"(?s)broken failed at step \d+ of game 1:.*line 4.*ZeroDivisionError"),
        ("return 'yes'", r"(?s)broken failed at step \d+ of game 1:.*'yes' is not allowed"),
        ("return (", "(?s)broken cannot start.*SyntaxError"),
        ("__import__('os')._exit(3)", r"broken failed at step \d+ of game 1: it exited with status 3"),
    ],
)
def test_a_broken_alternative_is_reported_with_the_position(records, tmp_path, body, message):
    path = tmp_path / "broken.py"
    path.write_text(
        f"from handfoot_bot import Bot, run\nclass B(Bot):\n  def act(self, view):\n    {body}\nrun(B)\n"
    )
    with pytest.raises(HandfootError, match=message):
        review(records, alternative=path, jobs=1)


def test_an_alternative_gets_its_parameters_and_is_cached_by_them(tmp_path):
    picker = """
        from handfoot_bot import Bot, param, run

        PLACE = param("place", 0)

        class Picker(Bot):
            def act(self, view):
                return view.legal[PLACE]

        run(Picker)
    """
    (path := tmp_path / "picker.py").write_text(textwrap.dedent(picker))
    file = write_records(tmp_path / "game.json", [game(1, load(path), Steady)])
    same, other = (review(file, bot="ada", alternative=bot, jobs=1) for bot in (path, f"{path}:place=-1"))
    assert same.bots[0].agreement == 1 > other.bots[0].agreement


@pytest.mark.slow
def test_an_alternative_in_another_language_is_reviewed_like_the_same_bot_in_python(tmp_path):
    require_toolchain(Language.NODE)
    games = [game(number, Steady, load("greedy"), rules) for number, rules in ((1, PARTNERS), (2, FAMILY))]
    file = write_records(tmp_path / "games.jsonl", games)
    node, python = (review(file, alternative=bot, jobs=1).bots for bot in ("greedy-node", "greedy"))
    assert [(bot.agreement, bot.loss) for bot in node] == [(bot.agreement, bot.loss) for bot in python]
    assert sorted(bot.agreement == 1 for bot in node) == [False, True]


def test_a_tunings_folder_gives_its_seed_notes_and_clocks_as_a_runs_does(tmp_path):
    settings, notes = RunSettings(seed="tuned"), (Note(1, 0, "a note"),)
    folder = write_folder(tmp_path, {TUNING_KEY: {"run": settings.to_json()}}, game(1), notes)
    assert select_games(folder, None, None, 1).run_seed == "tuned"
    stored = read_game(folder)
    assert (stored.time, stored.played.notes) == (settings.time, notes)


@pytest.mark.parametrize("bot", [None, "human"])
def test_every_seat_of_a_game_with_mixed_partners_can_be_reviewed(tmp_path, bot):
    seats = ("steady", "greedy", "human", "random")
    record = replace(game(1, Steady, Steady, replace(PARTNERS, rounds=1)), seats=seats)
    folder = write_folder(tmp_path, {"run": RunSettings(games=1, one_game=True).to_json()}, record)
    [chosen] = select_games(folder, bot, None, 1).games
    assert chosen.bots == ({bot} if bot else set(seats))


def test_a_random_alternative_is_seeded_and_cached_by_the_deck_key(tmp_path):
    def agreement(deck_key):
        record = replace(game(1, load("random"), Steady), pairing="1-2", deal=1, deck_key=deck_key)
        file = write_records(tmp_path / "game.json", [record])
        return review(file, bot="ada", alternative="random", jobs=1).bots[0].agreement

    assert agreement("0-1") == 1 > agreement("other")


def test_turning_points_name_no_drawn_card():
    record = game(1)
    ends = [step.number for step in steps(record) if step.action.kind == "discard"]
    chances = [sum(end < step for end in ends) % 2 for step in range(len(record.rounds[0].actions) + 1)]
    texts = [point.text for point in turning_points(record, chances, limit=len(ends))]
    assert {text.partition(",")[0] for text in texts if "draws" in text} == {"draws two cards"}


@pytest.mark.parametrize("jobs", [0, 513])
def test_a_review_has_the_same_limits_on_jobs_as_a_run(jobs):
    with pytest.raises(HandfootError, match="--jobs needs a number from 1 to 512"):
        review("games.jsonl", jobs=jobs)
