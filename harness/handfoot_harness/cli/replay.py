"""The `handfoot replay` command shows a stored game step by step."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from handfoot_harness.cli import options


def replay(
    source: Annotated[str, Argument(metavar="DIR|FILE", help="A run's folder, or game records; - is stdin.")],
    game: Annotated[
        int | None, Option(metavar="N", help="The game to show.", show_default="the first")
    ] = None,
    seat: Annotated[
        int | None, Option(metavar="N", help="Show only what this seat saw.", show_default="all hands")
    ] = None,
    step: Annotated[
        int | None, Option(metavar="N", help="Start at this step. With plain output, show only this step.")
    ] = None,
    pace: options.Pace = None,
    log: options.PlainLines = False,
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Write the replay as one web page, which opens offline.")
    ] = None,
    no_spoilers: Annotated[
        bool, Option("--no-spoilers", help="Show nothing of the game beyond the step that you have reached.")
    ] = False,
) -> None:
    """Step through a stored game."""
    from functools import cache

    from handfoot_harness.frames import ALL_HANDS, Viewpoint, build_frames
    from handfoot_harness.frames.stored_games import read_game
    from handfoot_harness.machine.event_loop import run_trio
    from handfoot_harness.replay.viewer import Viewer, snippet
    from handfoot_harness.terminal.card_table import print_table
    from handfoot_harness.terminal.console import open_console
    from handfoot_harness.terminal.keys import has_keys_and_screen
    from handfoot_harness.terminal.log import write_steps
    from handfoot_harness.terminal.playback import DEFAULT_PACE, Playback, check_pace

    check_pace(pace)
    stored = read_game(source, game)
    stored.check_step(step or 0)
    stored.check_seat(seat or 0)
    if html is not None:
        from handfoot_harness.cli.html_file import write_page
        from handfoot_harness.replay.html_page import render_replay

        write_page(render_replay(stored, seat=seat, step=step or 0, spoilers=not no_spoilers), html)
        return
    frames_for = cache(lambda viewpoint: list(build_frames(stored.played, viewpoint, stored.time)))
    viewpoint = ALL_HANDS if seat is None else Viewpoint.of(seat)
    playback = Playback(frames_for, viewpoint, DEFAULT_PACE if pace is None else pace, step or 0)
    console = open_console()
    if has_keys_and_screen(console) and not log:
        run_trio(Viewer(playback, stored, spoilers=not no_spoilers).run, console)
    elif step is None:
        write_steps(playback.frames, pace or 0)
        return
    print_table(console, playback.frame, playback.frame.lines, f"game {stored.number} · step {playback.step}")
    print(f"\n{snippet(stored, playback.step)}")
