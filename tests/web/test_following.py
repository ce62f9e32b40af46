"""The model of what a card table follows. It is plain JavaScript, which a blank page of the site imports."""

import pytest

pytestmark = pytest.mark.slow

# A batch has `count` frames. `player` is a viewer that is playing at its last frame.
PRELUDE = """
    const { Following } = await import("./static/following.js");
    const model = new Following({ isSpectator: true, movesOn: true });
    const batch = (count, more = {}) =>
        ({ game: 8, version: "a", frames: Array(count).fill({}), firstStep: 0, pastFrames: 300, ...more });
    const player = { isPlaying: true, step: 299, last: 299 };
    const inPlay = () => (model.open(0), model.receive(batch(300), 0));
"""
CASES = {
    "a game opens where the server suggests, once its frames reach that far": (
        """model.open(0);
        const first = model.receive(batch(128, { firstStep: 200 }), 0);
        const second = model.receive(batch(128), 0);
        return [first, second.start, second.changes.length, second.step]""",
        [None, 0, 256, 200],
    ),
    "a new version is kept back until it reaches the step on show, which then stays": (
        """inPlay();
        const [first, second] = [128, 128].map((count) => model.receive(batch(count, { version: "b" }), 250));
        return [first, second.changes.length, second.step === undefined, model.query.start]""",
        [None, 256, True, 256],
    ),
    "a game that is played again is shown although it is shorter": (
        'inPlay(); return model.receive(batch(5, { version: "b", pastFrames: 5 }), 250).changes.length',
        5,
    ),
    "only a table that plays and keeps up is live": (
        """inPlay();
        return [{}, { isPlaying: false }, { step: 9 }].map((each) => model.tag({ ...player, ...each }))""",
        ["live", "paused", "delayed"],
    ),
    "a game that was over when its frames began is a replay": (
        "model.open(0); model.receive(batch(128, { pastFrames: 0 }), 0); return model.tag(player)",
        "replay",
    ),
    "a stored game is a replay, and the run is still watched": (
        """inPlay(); model.stored(); model.run = "stopped";
        return [model.tag(player), model.subscription, model.notice.split(".")[0]]""",
        ["replay", "status", "The run has stopped"],
    ),
    "the next game follows the end of a finished one, unless the table is paused": (
        """inPlay();
        const early = model.isDone(player);
        model.stored();
        const done = [{}, { isPlaying: false }, { step: 9 }]
            .map((each) => model.isDone({ ...player, ...each }));
        model.next();
        return [early, done, model.query]""",
        [False, [True, False, False], {"game": 0, "skip": 8, "version": "", "start": 0}],
    ),
    "an interrupted game is left for another, unless the run has stopped": (
        """return ["stopped", "playing"].map((run) => {
            inPlay(); model.run = run; model.notStored(true);
            return [model.game, model.stage];
        })""",
        [[8, "interrupted"], [0, "waiting"]],
    ),
    "a plain replay needs no connection and pauses at its end": (
        """Object.assign(model, { isSpectator: false, movesOn: false });
        model.open(8, 40);
        return [model.stored(), model.subscription, model.tag(player), model.waitsAtEnd, model.notice]""",
        [40, None, "", False, ""],
    ),
}


def test_the_model_of_what_a_table_follows(page, url):
    page.goto(f"{url}/rules")
    found = {name: page.evaluate(f"async () => {{{PRELUDE}{code}}}") for name, (code, _) in CASES.items()}
    assert found == {name: expected for name, (_, expected) in CASES.items()}
