"""Drive the system's Firefox through WebDriver BiDi. Playwright can drive only its own build of Firefox."""

import itertools
import json
import shutil
import socket
import subprocess
from contextlib import contextmanager, suppress

from wsproto import ConnectionType, WSConnection
from wsproto.events import Request, TextMessage

from tests.commands import require, wait_until

_NO_BACKGROUND_NETWORKING = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "app.normandy.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "browser.region.update.enabled": False,
    "dom.push.connection.enabled": False,
}


class Firefox:
    """This controls one tab. `errors` collects what its scripts throw."""

    def __init__(self, connection, port):
        self.errors = []
        self._socket, self._websocket = connection, WSConnection(ConnectionType.CLIENT)
        self._ids, self._text = itertools.count(), ""
        connection.sendall(self._websocket.send(Request(host=f"127.0.0.1:{port}", target="/session")))
        while not list(self._websocket.events()):
            self._receive()
        self.call("session.new", capabilities={})
        self.call("session.subscribe", events=["log.entryAdded"])
        self._tab = self.call("browsingContext.getTree")["contexts"][0]["context"]

    def _receive(self):
        data = self._socket.recv(2**20)
        assert data, "Firefox has closed the connection"
        self._websocket.receive_data(data)

    def call(self, method, **params):
        number, answer = next(self._ids), None
        request = json.dumps({"id": number, "method": method, "params": params})
        self._socket.sendall(self._websocket.send(TextMessage(request)))
        while answer is None:
            self._receive()
            for event in self._websocket.events():
                self._text += event.data
                if event.message_finished:
                    message, self._text = json.loads(self._text), ""
                    if message.get("id") == number:
                        answer = message
                    elif message["params"]["type"] == "javascript":
                        self.errors.append(message["params"]["text"])
        assert answer["type"] == "success", answer
        return answer["result"]

    def goto(self, url):
        self.call("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def resize(self, width, height):
        self.call(
            "browsingContext.setViewport", context=self._tab, viewport={"width": width, "height": height}
        )

    def evaluate(self, expression):
        script = f"(async () => JSON.stringify((await ({expression})) ?? null))()"
        result = self.call(
            "script.evaluate", expression=script, target={"context": self._tab}, awaitPromise=True
        )
        assert result["type"] == "success", result
        return json.loads(result["result"]["value"])

    def wait_for(self, selector):
        wait_until(lambda: self.evaluate(f"Boolean(document.querySelector({selector!r}))"))

    def press(self, key):
        self._perform("key", [{"type": kind, "value": key} for kind in ("keyDown", "keyUp")])

    def click(self, selector):
        box = self.evaluate(f"document.querySelector({selector!r}).getBoundingClientRect()")
        move = {"type": "pointerMove", "x": int(box["x"] + 8), "y": int(box["y"] + box["height"] / 2)}
        self._perform(
            "pointer", [move, *({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))]
        )

    def _perform(self, kind, actions):
        self.call(
            "input.performActions",
            context=self._tab,
            actions=[{"type": kind, "id": kind, "actions": actions}],
        )


@contextmanager
def open_firefox(profile):
    """Yield a tab of a headless Firefox, which keeps its files in the new folder `profile`."""
    require(firefox := shutil.which("firefox-esr") or shutil.which("firefox"), "Firefox")
    profile.mkdir()
    preferences = _NO_BACKGROUND_NETWORKING
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items())
    (profile / "user.js").write_text("".join(lines))

    def read_port():
        with suppress(OSError, ValueError):
            return json.loads((profile / "WebDriverBiDiServer.json").read_text())["ws_port"]

    command = [firefox, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            port = wait_until(read_port)
            with socket.create_connection(("127.0.0.1", port), timeout=120) as connection:
                tab = Firefox(connection, port)
                yield tab
                assert not tab.errors
        finally:
            process.terminate()
