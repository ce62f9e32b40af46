import ipaddress
import signal
import socket
from contextlib import ExitStack

import psutil
import pytest

from tests.commands import wait_until
from tests.executors.dask_cluster import DaskCluster
from tests.executors.holding import have_ended, held, write_holder


@pytest.fixture
def holder(handfoot):
    return write_holder(handfoot)


@pytest.mark.slow
def test_a_worker_killed_in_mid_run_loses_and_doubles_no_game(handfoot, holder, tmp_path):
    match = ("match", holder, "greedy", *handfoot.quick, "--games", "24", "--seed", "s")
    with DaskCluster(tmp_path) as cluster:
        doomed, survivor = cluster.add_worker(), cluster.add_worker()
        wait_until(lambda: (tmp_path / "dask-0.log").read_text().count("Starting worker compute") == 2)
        run = handfoot.start(*match, "--jobs", "4", "--cluster", cluster.address, "--out", "far")
        wait_until(lambda: len(held(handfoot)) == 2)
        its_processes = psutil.Process(doomed.pid).children(recursive=True)
        assert set(its_processes) & set(held(handfoot))
        doomed.kill()
        wait_until(lambda: have_ended(its_processes))
        (tmp_path / "hold").unlink()
        _, errors = run.communicate()
        assert run.returncode == 0, errors
        assert "Traceback" not in errors

    handfoot(*match, "--out", "near")
    records = handfoot.records("far")
    assert len(records) == 24
    assert records == handfoot.records("near")
    assert {path.name for path in (survivor.cache / "bots").iterdir()} == set(records[0]["hashes"])
    assert not list(survivor.cache.parent.rglob("*.sqlite*"))


@pytest.mark.slow
def test_a_local_cluster_listens_on_loopback_alone_and_ends_with_ctrl_c(handfoot, holder, tmp_path):
    match = ("match", holder, "greedy", *handfoot.quick, "--games", "4", "--seed", "s")
    run = handfoot.start(*match, "--cluster", "local", "--out", "run")
    wait_until(lambda: held(handfoot))
    family = psutil.Process(run.pid).children(recursive=True)
    listening = [
        connection.laddr.ip
        for process in [psutil.Process(run.pid), *family]
        for connection in process.net_connections()
        if connection.status == psutil.CONN_LISTEN
    ]
    assert listening
    assert all(ipaddress.ip_address(host).is_loopback for host in listening)

    run.send_signal(signal.SIGINT)
    _, errors = run.communicate()
    assert run.returncode == 130
    assert "handfoot resume run" in errors
    assert "Traceback" not in errors
    wait_until(lambda: have_ended(family))

    (tmp_path / "hold").unlink()
    results = handfoot.json("resume", "run", "--cluster", "local", "--jobs", "1")
    assert results["games"] == 4
    assert not any(any(row["faults"].values()) for row in results["standings"])


@pytest.mark.slow
def test_a_killed_coordinator_leaves_no_local_worker_and_no_bot(handfoot, holder):
    run = handfoot.start("match", holder, "greedy", *handfoot.quick, "--cluster", "local")
    wait_until(lambda: held(handfoot))
    family = psutil.Process(run.pid).children(recursive=True)
    run.kill()
    wait_until(lambda: have_ended(family))


@pytest.mark.slow
def test_a_bot_that_cannot_start_on_a_worker_stops_the_run(handfoot):
    handfoot.write("broken.py", "raise SystemExit('no model file')")
    failed = handfoot("match", "broken.py", "greedy", *handfoot.quick, "--cluster", "local", status=1)
    assert "no model file" in failed.stderr
    assert "on the worker at tls://127.0.0.1" in failed.stderr


@pytest.mark.slow
def test_a_lost_scheduler_gives_one_message_and_the_run_can_be_resumed(handfoot, holder, tmp_path):
    with DaskCluster(tmp_path) as cluster:
        cluster.add_worker()
        flags = (*handfoot.quick, "--games", "2", "--out", "run")
        run = handfoot.start("match", holder, "greedy", *flags, "--cluster", cluster.address)
        wait_until(lambda: held(handfoot))
        cluster.scheduler.kill()
        _, errors = run.communicate()
    assert run.returncode == 1
    assert "The cluster failed" in errors
    assert "Traceback" not in errors
    (tmp_path / "hold").unlink()
    assert handfoot.json("resume", "run", "--jobs", "1")["games"] == 2


@pytest.mark.slow
def test_an_address_with_no_scheduler_is_a_wrong_call(handfoot):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        failed = handfoot("match", "random", "greedy", "--cluster", address, "--out", "run", status=2)
    assert f"No Dask scheduler answers at {address}" in failed.stderr
    assert not (handfoot.folder / "run").exists()


@pytest.mark.slow
@pytest.mark.parametrize("frozen", ["worker", "scheduler", "local worker"])
def test_ctrl_c_ends_a_run_whose_cluster_is_frozen(handfoot, holder, tmp_path, frozen):
    with ExitStack() as stack:
        address = "local"
        if frozen != "local worker":
            cluster = stack.enter_context(DaskCluster(tmp_path))
            cluster.add_worker()
            address = cluster.address
        run = handfoot.start("match", holder, "greedy", *handfoot.quick, "--cluster", address, "--out", "run")
        [bot, *_] = wait_until(lambda: held(handfoot))
        family = psutil.Process(run.pid).children(recursive=True)
        victim = psutil.Process(cluster.scheduler.pid) if frozen == "scheduler" else bot.parent().parent()
        victim.suspend()
        stack.callback(lambda: have_ended([victim]) or victim.kill())
        run.send_signal(signal.SIGINT)
        _, errors = run.communicate(timeout=60)
        assert run.returncode == 130
        assert "handfoot resume run" in errors
        assert "Traceback" not in errors
        wait_until(lambda: have_ended(family))


@pytest.mark.slow
def test_bots_play_in_process_on_a_cluster_and_one_that_exits_forfeits(handfoot):
    source = """
        import os
        from handfoot_bot import Bot, run

        class Mine(Bot):
            def act(self, view):
                print("connected" if "HANDFOOT_ADDRESS" in os.environ else "inside")
                return os._exit(7) if self.seat else view.legal[0]

        run(Mine)
    """
    match = (
        "match",
        handfoot.write("mine.py", source),
        "greedy",
        *handfoot.quick,
        "--games",
        "4",
        "--seed",
        "s",
    )
    handfoot(*match, "--in-process", "--cluster", "local", "--out", "far")
    handfoot(*match, "--out", "near")
    records = handfoot.records("far")
    assert records == handfoot.records("near")
    assert ["forfeit" in record for record in records] == [False, True] * 2
    log = (handfoot.folder / "far/logs/mine.log").read_text()
    assert "seat 0 ===\ninside" in log
    assert "seat 1 ===\nconnected" in log
