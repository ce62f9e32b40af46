import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from handfoot_harness.frames import build_frames
from handfoot_harness.model.games import GameEnded, PlayedGame
from handfoot_harness.terminal.buffered_output import open_buffered_output
from handfoot_harness.terminal.log import open_log, styled
from tests.frames.games import eager_game, texts


def test_a_seats_whole_label_is_coloured_even_if_its_name_looks_like_a_label():
    record = eager_game()
    record = replace(record, seats=("x (seat 0) y",) * record.rules.players)
    line = next(line for frame in build_frames(record) for line in frame.lines if line.seat == 0)
    [span] = styled(line).spans
    assert line.text[span.start : span.end] == "x (seat 0) y (seat 0)"


def test_the_log_tells_a_game_that_arrives_finished_as_from_a_cluster(tmp_path):
    record = replace(eager_game(), game=4)
    with open(tmp_path / "log", "w") as stream, open_log(stream) as listen:
        listen(GameEnded(PlayedGame(record)))
    assert (tmp_path / "log").read_text().splitlines() == [
        f"game 4: {text}" for text in texts(build_frames(record))
    ]


def test_a_stalled_reader_holds_up_no_write_and_loses_no_line():
    lines = [f"{number} {'x' * 200}\n" for number in range(5000)]
    reader, writer = os.pipe()
    with ThreadPoolExecutor() as pool, open(reader) as pipe:
        with open(writer, "w") as stream, open_buffered_output(stream) as write:
            for line in lines:
                write(line)
            read = pool.submit(pipe.readlines)
        assert read.result() == lines


def test_ctrl_c_does_not_wait_for_a_stalled_reader():
    reader, writer = os.pipe()
    with (
        open(writer, "w") as stream,
        open(reader),
        pytest.raises(KeyboardInterrupt),
        open_buffered_output(stream) as write,
    ):
        write("x\n" * 10**6)
        raise KeyboardInterrupt


def test_a_closed_pipe_reaches_the_writer():
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as stream, pytest.raises(BrokenPipeError), open_buffered_output(stream) as write:
        write("x\n")
