"""This is the first process in a sandbox. It runs the command under limits, and then ends all that is left.

It runs as a script and uses only the standard library. It imports little, because every bot waits for it.

Arguments: USER PROCESSES DATA_BYTES SECCOMP_CALL PORT SOCKET MARK COMMAND...
"""

import os
import resource
import sys
import time

_SIGKILL, _SIGPIPE, _SIGXFSZ = 9, 13, 25
_OPEN_FILES = 1024


def _apply_limits(user: int, processes: int, data_bytes: int) -> None:
    for kind, limit in (
        (resource.RLIMIT_NPROC, processes),
        (resource.RLIMIT_DATA, data_bytes),
        (resource.RLIMIT_NOFILE, _OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
        (resource.RLIMIT_NICE, 0),
        (resource.RLIMIT_RTPRIO, 0),
    ):
        hard = resource.getrlimit(kind)[1]
        resource.setrlimit(kind, (limit if hard == resource.RLIM_INFINITY else min(limit, hard),) * 2)
    if user != os.getuid():
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)


def _start_relay(port: int, path: str) -> None:
    """Forward a port on the sandbox's own loopback to the referee's socket, for a bot with `tcp = true`."""
    import socket
    import threading

    def pump(source: socket.socket, target: socket.socket) -> None:
        try:
            while data := source.recv(2**16):
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)
        except OSError:
            return

    with socket.create_server(("127.0.0.1", port)) as server:
        if os.fork():
            return
        if os.fork():  # so that the bot has no child that it did not start
            os._exit(0)
        while True:
            bot, referee = server.accept()[0], socket.socket(socket.AF_UNIX)
            bot.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            referee.connect(path)
            for ends in ((bot, referee), (referee, bot)):
                threading.Thread(target=pump, args=ends).start()


def _exec(command: list[str]) -> None:
    signal = __import__("_signal")  # `signal` itself takes longer to import than all the rest
    for number in (_SIGPIPE, _SIGXFSZ):  # Python ignores them, and the command would inherit that
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execvp(command[0], command)
    except OSError as error:
        print(f"{command[0]} could not be run in the sandbox: {error.strerror}", file=sys.stderr, flush=True)
        os._exit(127)


def _wait_for(command: int) -> int:
    """Wait for the command, kill all other processes, and return the command's status as a shell would.

    Every process is waited for, so that its CPU time is counted.
    """
    while (ended := os.wait())[0] != command:
        pass
    try:
        os.kill(-1, _SIGKILL)
        while True:
            os.wait()
    except (ProcessLookupError, ChildProcessError):
        status = os.waitstatus_to_exitcode(ended[1])
    return status if status >= 0 else 128 - status


def main(
    user: str, processes: str, data_bytes: str, seccomp: str, port: str, socket: str, mark: str, *command: str
) -> int:
    sys.path.append(os.path.dirname(__file__))
    futex_waits = __import__("futex_waits")
    listener = futex_waits.intercept(int(seccomp))
    os.umask(0o022)
    os.fchmod(1, 0o666)  # so that another user can open /dev/stdout
    if not (child := os.fork()):
        if listener is not None:
            os.close(listener)
        _apply_limits(int(user), int(processes), int(data_bytes))
        if port:
            _start_relay(int(port), socket)
            os.wait()
        _exec(list(command))
    if listener is not None:
        futex_waits.serve(listener, child, int(user))
    status = _wait_for(child)
    if mark and status == 0:
        # A build's files vanish with the sandbox. This tells the referee to open them, and then end it.
        os.mkdir(mark)
        time.sleep(3600)
    return status


if __name__ == "__main__":
    os._exit(main(*sys.argv[1:]))
