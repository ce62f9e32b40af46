"""Sites served from a thread of the test's own process."""

import json
import queue
import re
import threading
from contextlib import contextmanager

import httpx
import trio

from handfoot_harness.live.hub import open_hub
from handfoot_harness.machine.address import Address
from handfoot_harness.web import Site, serve_site

HOSTILE_NAME = '"><img src=x onerror=alert(1)>{{7*7}}'
HOSTILE_NOTE = "</pre></script><script>alert(1)</script><img src=x>\u202e" + "W" * 120


class Served:
    def __init__(self, url, site, hub):
        self.url, self._site, self._hub, self._token = url, site, hub, trio.lowlevel.current_trio_token()

    def call(self, function, *arguments):
        trio.from_thread.run_sync(function, *arguments, trio_token=self._token)

    def play(self, events):
        self.call(lambda: list(map(self._hub.on_event, events)))

    def end(self, ending):
        trio.from_thread.run(self._site.snapshot.on_event, [ending], trio_token=self._token)

    def show(self, leaderboard):
        self.call(self._hub.show, leaderboard)


@contextmanager
def serving(source, *, with_hub=False, tls=None, port=0, **options):
    """`with_hub` replaces the source's feed by one that the test fills."""
    ready, done = queue.Queue(), trio.Event()

    async def serve():
        async with open_hub(shows_cards=True) as hub:
            source.feed = hub if with_hub else source.feed
            async with serve_site(site := Site(source, **options), Address("127.0.0.1", port), tls) as url:
                ready.put(Served(url, site, hub))
                await done.wait()

    thread = threading.Thread(target=trio.run, args=[serve], daemon=True)
    thread.start()
    served = ready.get(timeout=120)
    try:
        yield served
    finally:
        served.call(done.set)
        thread.join(120)
        assert not thread.is_alive(), "the server did not stop"


def read_events(url):
    """Read an event stream to its end, and return the last value of each event by its name."""
    text = httpx.get(url, trust_env=False, timeout=120).text
    return {name: json.loads(data) for name, data in re.findall(r"event: (\w+)\ndata: (.*)", text)}
