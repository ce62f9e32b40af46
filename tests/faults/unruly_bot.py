"""A bot that speaks the protocol by hand, and misbehaves as its arguments say: `HABIT [VALUE]`.

A habit is a subclass. Those that spoil an answer do so at the first question of each game.
"""

import os
import queue
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import grpc

from handfoot_protocol.v1 import bot_pb2 as pb

METHOD = "/handfoot.v1.RefereeService/Play"
VALUE = sys.argv[2] if len(sys.argv) > 2 else ""
FOREVER = 600


def hello(token=None, revision=1, max_games=0):
    token = token or os.environ["HANDFOOT_TOKEN"]
    greeting = pb.Hello(token=token, protocol_revision=revision, rules_revision=1, max_games=max_games)
    return pb.PlayRequest(hello=greeting)


class Fair:
    """Plays the first legal action, and so lays all that it can."""

    def __init__(self):
        self.outbox = queue.SimpleQueue()
        self.games = 0

    def run(self):
        self.channel = grpc.insecure_channel(os.environ["HANDFOOT_ADDRESS"])
        self.send(self.greet())
        self.listen(self.channel.stream_stream(METHOD)(iter(self.outbox.get, None)))

    def listen(self, stream):
        for data in stream:
            self.message = message = pb.PlayResponse.FromString(data)
            kind = message.WhichOneof("kind")
            self.games += kind == "starts"
            self.send(getattr(self, kind)())

    def send(self, reply):
        if reply is not None:
            self.outbox.put(reply if isinstance(reply, bytes) else reply.SerializeToString())

    def greet(self):
        return hello()

    def ack(self):
        return pb.PlayRequest(request_id=self.message.request_id, ack=pb.Ack())

    starts = ends = ack

    def questions(self):
        return self.answer(self.choose)

    def answer(self, choose):
        asked = self.message.questions.questions
        answers = [pb.Answer(game_id=question.game_id, actions=choose(question)) for question in asked]
        return pb.PlayRequest(request_id=self.message.request_id, answers=pb.Answers(answers=answers))

    def choose(self, question):
        return question.legal[:1]


class Passive(Fair):
    """Only draws and discards."""

    def choose(self, question):
        return [question.legal[0 if question.view.phase == pb.PHASE_DRAW else -1]]


class ExitsAtOnce(Fair):
    def run(self):
        sys.exit("no model file here")


class NeverConnects(Fair):
    def run(self):
        print("still loading")
        time.sleep(FOREVER)


class StartsOnce(Fair):
    """VALUE is a file that marks the first start."""

    def run(self):
        Path(VALUE).touch(exist_ok=False)
        super().run()


class SlowStart(Fair):
    def greet(self):
        time.sleep(float(VALUE))
        return hello()

    def starts(self):
        time.sleep(float(VALUE))
        return self.ack()


class Sleeps(Passive):
    def questions(self):
        time.sleep(float(VALUE))
        return super().questions()


class WrongToken(Fair):
    def greet(self):
        return hello("guess")


class NoHello(Fair):
    def greet(self):
        return pb.PlayRequest(ack=pb.Ack())


class TooOld(Fair):
    def greet(self):
        return hello(revision=0)


class Crashes(Fair):
    def questions(self):
        print(f"process {os.getpid()}")
        raise RuntimeError("out of ideas")


class CrashesWhen(Fair):
    def choose(self, question):
        view, kinds = question.view, [action.kind for action in question.legal]
        now = {
            "asked": view.phase == pb.PHASE_ANSWER,
            "due": view.due and list(view.due) == [pb.CARD_FOUR] * 2,
            "batched": len(self.message.questions.questions) > 1,
        }
        if now[VALUE]:
            raise RuntimeError(f"never thought of being {VALUE}")
        return [question.legal[1 if pb.ACTION_KIND_TAKE in kinds else 0]]

    def greet(self):
        return hello(max_games=8)


class SharesRandomState(Fair):
    """Seeds one generator for all the games that it plays at once."""

    def greet(self):
        return hello(max_games=8)

    def starts(self):
        self.rng = random.Random(self.message.starts.games[0].seed)
        print("seated")
        return self.ack()

    def choose(self, question):
        return [self.rng.choice(question.legal)]


class CrashesAtTheEnd(Fair):
    def ends(self):
        raise RuntimeError("cannot save")


class OneGameOnly(Fair):
    def starts(self):
        return sys.exit(0) if self.games > 1 else self.ack()


class ExitsBadly(Fair):
    def run(self):
        super().run()
        sys.exit(3)


class Hangs(Fair):
    def questions(self):
        print("thinking")
        time.sleep(FOREVER)


class Stops(Fair):
    def questions(self):
        os.kill(os.getpid(), signal.SIGSTOP)


class IllegalAfter(Fair):
    """VALUE is the seconds that it thinks first."""

    def questions(self):
        time.sleep(float(VALUE or 0))
        return self.answer(lambda _: [pb.Action(kind=pb.ACTION_KIND_ADD, card=pb.CARD_KING)])


class AnswersTwice(Fair):
    def questions(self):
        self.send(super().questions())
        return super().questions()


class OutOfTurn(Fair):
    def starts(self):
        self.send(self.ack())
        return self.answer(self.choose)


class WrongRequest(Fair):
    def questions(self):
        self.message.request_id += 1
        return super().questions()


class WrongGame(Fair):
    def questions(self):
        self.message.questions.questions[0].game_id += 1
        return super().questions()


class WrongKind(Fair):
    questions = Fair.ack


class EmptyAnswer(Fair):
    def choose(self, question):
        return []


class GoesOn(Fair):
    def choose(self, question):
        return [question.legal[-1]] * 2


class Garbage(Fair):
    def questions(self):
        return b"\xff\xfe garbage"


class Huge(Fair):
    def questions(self):
        reply = super().questions()
        reply.answers.answers[0].note = "x" * int(VALUE) * 2**20
        return reply


class Notes(Fair):
    def questions(self):
        reply = super().questions()
        reply.answers.answers[0].note = VALUE
        reply.answers.answers[0].actions[0].Clear()
        return reply


class Mutates(Fair):
    """Damages one reply in ten, by the seat's seed."""

    def starts(self):
        self.rng = random.Random(self.message.starts.games[0].seed)
        return self.ack()

    def questions(self):
        rng, reply = self.rng, super().questions()
        if rng.random() > 0.1:
            return reply
        answer = reply.answers.answers[0]
        if rng.random() < 0.8:
            numbers = [0, 1, 2, 3, 4, 9, 12, 13, 16, -1, 2**31 - 1]
            legal = self.message.questions.questions[0].legal
            for _ in range(rng.randrange(3)):
                made_up = pb.Action(**{key: rng.choice(numbers) for key in ("kind", "card", "wild")})
                answer.actions.insert(rng.randrange(2), rng.choice([made_up, rng.choice(legal)]))
            answer.note = "".join(rng.choices("a\0\x1b\n\u202e🂡", k=rng.choice([0, 5, 500])))
            return reply
        data = bytearray(reply.SerializeToString())
        data[(at := rng.randrange(len(data))) : at + rng.randrange(3)] = rng.randbytes(rng.randrange(3))
        return bytes(data)


class NeverReads(Fair):
    """Never reads. It acknowledges a request that it has not seen for each file that appears in VALUE."""

    def listen(self, stream):
        for request_id in range(1, FOREVER):
            while not Path(VALUE, str(request_id)).exists():
                time.sleep(0.01)
            self.send(pb.PlayRequest(request_id=request_id, ack=pb.Ack()))


class SendsUnasked(Fair):
    def listen(self, stream):
        for _ in range(100_000):
            self.send(b"\x08\x01\x1a\x00")
        time.sleep(FOREVER)


class Floods(Fair):
    def starts(self):
        os.write(1, b"first \xff\xfe \x1b[2J\x1b]0;title\x07 [red]x\n")
        for _ in range(100):
            os.write(2, b"flood " * 10_000 + b"\n")
        os.write(1, b"last\n")
        return self.ack()


class StartsChildren(Fair):
    """It and its children ignore SIGTERM, and one leaves its session. VALUE is the habit that it plays by."""

    def run(self):
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        subprocess.run(["sh", "-c", f"sleep {FOREVER} &"], start_new_session=True)
        self.child = subprocess.Popen(["sleep", str(FOREVER)])
        HABITS[VALUE]().run()
        time.sleep(FOREVER)


class UsesCpuInChild(Fair):
    """Uses a second of CPU and 100 MiB in a child, while no clock of its own runs."""

    def starts(self):
        work = "import time; held = b'x' * 100 * 2**20\nwhile time.process_time() < 1: pass\nprint(); input()"
        self.child = subprocess.Popen(
            [sys.executable, "-S", "-c", work], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        return self.ack()

    def ends(self):
        self.child.stdout.readline()
        return self.ack()


class TriesToken(Fair):
    """Opens a second stream with the token in VALUE, or with its own."""

    def starts(self):
        try:
            next(self.channel.stream_stream(METHOD)(iter([hello(VALUE).SerializeToString()])))
        except grpc.RpcError as error:
            print(error.code().name)
        return self.ack()


class LogsMessages(Fair):
    """Prints who it is, and writes all that it is given to a file of its own in VALUE."""

    def listen(self, stream):
        def copied():
            with Path(VALUE, str(os.getpid())).open("wb", buffering=0) as file:
                file.write(repr((sys.argv, os.getcwd(), os.listdir())).encode())
                file.write(repr([value for value in os.environ.values() if "sesame" in value]).encode())
                for data in stream:
                    file.write(data)
                    yield data

        super().listen(copied())

    def starts(self):
        print(f"process {os.getpid()} seed {self.message.starts.games[0].seed}")
        return self.ack()


class Waits(Fair):
    """Holds up the second game of each process, until there is a file `go` in VALUE."""

    def questions(self):
        if self.games == 2 and not Path(VALUE, "go").exists():
            Path(VALUE, f"{os.getpid()}.waits").touch()
            while not Path(VALUE, "go").exists():
                time.sleep(0.01)
        return super().questions()


HABITS = {name: habit for name, habit in globals().copy().items() if isinstance(habit, type)}

if __name__ == "__main__":
    HABITS[sys.argv[1]]().run()
