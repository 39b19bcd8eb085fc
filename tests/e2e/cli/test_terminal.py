"""Live progress and Ctrl-C, on a pseudo-terminal."""

import fcntl
import os
import re
import select
import signal
import struct
import termios
import time

import pytest

from support.process import PATIENCE

ROWS, COLUMNS = 10, 56
ERASE = "\r\x1b[J"


class Terminal:
    """Runs guestip as the foreground job of a small terminal."""

    def __init__(self, guestip, *words, term="xterm"):
        self.text = ""
        self.master, slave = os.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLUMNS, 0, 0))
        streams = dict.fromkeys(["stdin", "stdout", "stderr"], slave)
        self.process = guestip.start(
            *words, env={"TERM": term}, start_new_session=True, preexec_fn=self._attach, **streams
        )
        os.close(slave)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.close(self.master)

    @staticmethod
    def _attach():
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        fcntl.ioctl(0, termios.TIOCSCTTY, 0)

    def read_until(self, pattern=None):
        """Reads until the text matches or, with no pattern, until the program has ended."""
        deadline = time.monotonic() + PATIENCE
        while not (pattern and re.search(pattern, self.text)):
            assert time.monotonic() < deadline, self.text[-2000:]
            assert select.select([self.master], [], [], PATIENCE)[0], self.text
            try:
                self.text += os.read(self.master, 65536).decode(errors="replace")
            except OSError:
                assert not pattern, self.text
                return

    def frames(self):
        """Returns the lines of each drawing. Each must move the cursor back to its first line."""
        found = re.findall(r"\x1b\[J([^\x1b]*)\r\x1b\[(\d+)A", self.text)
        assert all(text.count("\n") == int(lines_up) for text, lines_up in found)
        return [text.split("\r\n") for text, _ in found]


def test_progress_fits_the_screen_and_leaves_only_results(guestip, guest):
    guests = [guest() for _ in range(30)]
    targets = [each.uri(f"vm{n}") for n, each in enumerate(guests)]
    with Terminal(guestip, "wait", *targets) as terminal:
        terminal.read_until(r"waiting for 30 VMs \(25 not shown\)")
        guests[0].give("10.0.0.1")
        terminal.read_until("29 VMs .*, 1 ready")
        for number, each in enumerate(guests[1:], 2):
            each.give(f"10.0.0.{number}")
        terminal.read_until()

    assert terminal.process.finish().returncode == 0
    frames = terminal.frames()
    assert any("vm0: " in frame[1] for frame in frames)
    assert all(len(frame) < ROWS and max(map(len, frame)) < COLUMNS for frame in frames)
    lasting = re.sub(r"\r\x1b\[J([^\x1b]*\r\x1b\[\d+A(?=\r\x1b\[J))?", "", terminal.text)
    assert re.fullmatch(r"(vm\d+\t10\.0\.0\.\d+\r\n){30}", lasting)


def test_ctrl_c_explains_and_stops_the_shell_too(guestip, guest):
    with Terminal(guestip, "wait", guest().uri("web")) as terminal:
        terminal.read_until("waiting for 1 VM")
        os.write(terminal.master, b"\x03")
        terminal.read_until()
    assert terminal.process.finish().returncode == -signal.SIGINT
    assert terminal.text.rpartition(ERASE)[2].startswith("guestip: web: ")


@pytest.mark.parametrize(("options", "term"), [(["-q"], "xterm"), ([], "dumb")])
def test_no_drawing(guestip, guest, options, term):
    with Terminal(guestip, "wait", "-t400ms", *options, guest().uri(), term=term) as terminal:
        terminal.read_until()
    assert "after 400ms" in terminal.text and "\x1b" not in terminal.text
