"""Headless Firefox, driven through Marionette. Playwright needs a command that Firefox ESR lacks."""

import json
import os
import socket
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from browsers import PATIENCE_MS, installed, wait_for

ENTER, ESCAPE = "\ue007", "\ue00c"
_ELEMENT = "element-6066-11e4-a52e-4f735466cecf"
_SETTINGS = {
    "marionette.port": 0,
    "media.autoplay.default": 0,
    "media.autoplay.block-webaudio": False,
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": False,
    # It reaches no host but the test's own.
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "app.shield.optoutstudies.enabled": False,
    "nimbus.rollouts.enabled": False,
    # Fewer processes to start.
    "fission.autostart": False,
    "dom.ipc.processPrelaunch.enabled": False,
    "browser.newtabpage.enabled": False,
}


class Firefox:
    """One tab, with a few of the methods of Playwright's pages. Files are saved in `downloads`."""

    def __init__(self, stream, downloads):
        self._stream, self.downloads = stream, downloads
        self._read()
        self.call("NewSession", timeouts=dict.fromkeys(("script", "pageLoad"), 2 * PATIENCE_MS))

    def call(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters])
        self._stream.write(f"{len(message)}:{message}".encode())
        self._stream.flush()
        _, _, error, answer = self._read()
        assert not error, error
        return answer.get("value") if isinstance(answer, dict) else answer

    def _read(self):
        length = b""
        while (digit := self._stream.read(1)).isdigit():
            length += digit
        return json.loads(self._stream.read(int(length)))

    def goto(self, address):
        self.call("Navigate", url=address)

    def locator(self, selector):
        """Waits for the element, and for the scripts that answer it, which may load after it."""
        found = wait_for(lambda: self.call("FindElements", using="css selector", value=selector))
        wait_for(lambda: self.call("ExecuteScript", script="return document.readyState") == "complete")
        return _Element(self, found[0])

    def type(self, keys):
        steps = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self.call("PerformActions", actions=[{"type": "key", "id": "keys", "actions": steps}])


class _Element:
    def __init__(self, page, reference):
        self._page, self._reference = page, reference

    def evaluate(self, function, argument=None):
        script = f"return ({function})(...arguments)"
        return self._page.call("ExecuteScript", script=script, args=[self._reference, argument])

    def click(self):
        self._page.call("ElementClick", id=self._reference[_ELEMENT])

    def send(self, text):
        """Type into it or, if it takes a file, choose that one."""
        self._page.call("ElementSendKeys", id=self._reference[_ELEMENT], text=str(text))


@contextmanager
def _running(command, environment):
    with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.terminate()


@contextmanager
def firefox():
    """It plays nothing without a sound card, so it gets a sound server of its own, which has a false one."""
    program, sound_server = installed("firefox-esr", "firefox"), installed("pulseaudio")
    with ExitStack() as stack:
        # The path of a socket must be short.
        home = Path(stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True)))
        sound, port, downloads = home / "sound", home / "MarionetteActivePort", home / "downloads"
        downloads.mkdir()
        settings = _SETTINGS | {"browser.download.dir": str(downloads)}
        lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in settings.items())
        (home / "user.js").write_text("".join(lines))
        environment = {"PATH": os.environ["PATH"], "HOME": str(home), "XDG_RUNTIME_DIR": str(home)}
        environment |= {"PULSE_SERVER": f"unix:{sound}", "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}
        environment["MOZ_CRASHREPORTER_DISABLE"] = "1"
        modules = ["module-null-sink norewinds=1", f"module-native-protocol-unix socket={sound}"]
        command = [sound_server, "-n", "--exit-idle-time=-1", *(f"--load={module}" for module in modules)]
        stack.enter_context(_running(command, environment))
        wait_for(sound.exists)
        command = [program, "--headless", "--marionette", "--no-remote", "--profile", home]
        stack.enter_context(_running(command, environment))
        address = ("127.0.0.1", int(wait_for(lambda: port.exists() and port.read_text())))
        connection = stack.enter_context(socket.create_connection(address, 3 * PATIENCE_MS / 1000))
        yield Firefox(stack.enter_context(connection.makefile("rwb")), downloads)
