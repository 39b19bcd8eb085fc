"""The socket that QEMU offers for a guest agent, with ways to garble or cut off replies.

As in QEMU, it takes one client at a time, accepts whether or not the agent runs, and has no
sessions: what one client leaves half sent or unread reaches the next.
"""

import json
import os
import re
import socket
from collections import deque

from .background import PATIENCE, loop, on_loop

_INTERFACES = "guest-network-get-interfaces"
_TOKEN = re.compile(rb'"(?:[^"\\\xff]|\\[^\xff])*["\xff]?|[][{}\xff]|[^][{}"\xff\s]+')
_PAUSE_BETWEEN_PIECES = 0.001


class AgentSocket:
    """The listening socket of one Agent. Agent.listen() makes it."""

    def __init__(self, agent, path):
        self.path = path
        self.connections = 0
        self._closed = False
        self._agent = agent
        self._client = None
        self._unparsed = b""
        self._requests = deque()
        self._output = bytearray()
        self._piece = None
        self._flood = None
        self._faults = {}
        self._command_timer = None
        self._piece_timer = None
        self._awaiting_room = False
        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.setblocking(False)
        self._listener.bind(path)
        self._listener.listen(1)
        loop.add_reader(self._listener, self._accept)

    def wait_connections(self, count=1, timeout=PATIENCE):
        self._agent.changes.wait(lambda: self.connections >= count, f"connection {count}", timeout)

    @on_loop
    def leave_over(self, *, reply=b"", request=b""):
        """Leaves an earlier client's unread reply, or its half-sent request, in the stream."""
        self._unparsed += request
        self._write(reply)

    @on_loop
    def split_replies(self, size=1):
        """Sends replies in pieces of so many bytes, with pauses; None sends them whole again."""
        self._piece = size

    @on_loop
    def garble(self, data, command=_INTERFACES, times=1):
        """Sends these bytes in place of the next replies to a command."""
        self._add_fault(command, times, lambda _: self._write(data))

    @on_loop
    def cut_off(self, after=20, command=_INTERFACES, times=1, hang_up=False):
        """Restarts the agent so many bytes into a reply; with hang_up, the connection ends too."""

        def fault(reply):
            self._write(reply[:after])
            self._agent.restart()
            if hang_up:
                self.hang_up()

        self._add_fault(command, times, fault)

    @on_loop
    def flood(self, command=_INTERFACES, start=b'{"return": [{"name": "', repeat=b"x", times=1):
        """Answers with output that goes on until the client leaves."""

        def fault(_):
            self._flood = repeat * (65536 // len(repeat) + 1)
            self._write(start or self._flood)

        self._add_fault(command, times, fault)

    @on_loop
    def hang_up(self):
        """Ends the present connection, and takes the next."""
        if not self._client:
            return
        loop.remove_reader(self._client)
        self._await_room(False)
        self._client.close()
        self._client = self._flood = None
        self._output.clear()
        if not self._agent.running:
            self.forget_input()
        loop.add_reader(self._listener, self._accept)
        self._agent.changes.notify()

    def close(self):
        if self._closed:
            return
        self._closed = True
        self.hang_up()
        self.forget_input()
        loop.remove_reader(self._listener)
        self._listener.close()
        if os.path.exists(self.path):
            os.unlink(self.path)

    def forget_input(self):
        self._unparsed = b""
        self._requests.clear()
        if self._command_timer:
            self._command_timer.cancel()
            self._command_timer = None

    def serve(self):
        """Answers waiting requests in order, as far as the agent's state lets it."""
        while self._requests and self._agent.responsive and not self._command_timer:
            if self._agent.delay:
                self._command_timer = loop.call_later(self._agent.delay, self._finish_slow_command)
            else:
                self._answer(self._requests.popleft())

    def _finish_slow_command(self):
        self._command_timer = None
        self._answer(self._requests.popleft())
        self.serve()

    def _add_fault(self, command, times, fault):
        self._faults.setdefault(command, deque()).extend([fault] * times)

    def _accept(self):
        self._client, _ = self._listener.accept()
        self._client.setblocking(False)
        self.connections += 1
        loop.remove_reader(self._listener)
        loop.add_reader(self._client, self._read)
        self._agent.changes.notify()
        self._flush()

    def _read(self):
        try:
            data = self._client.recv(65536)
        except ConnectionError:
            data = b""
        if not data:
            self.hang_up()
            return
        requests, self._unparsed = _parse(self._unparsed + data)
        for request in requests:
            self._requests.append(request)
            if not _find_flaw(request):
                self._agent.note_request(request["execute"])
            self.serve()

    def _answer(self, request):
        if flaw := _find_flaw(request):
            self._write(_encode({"error": {"class": "GenericError", "desc": flaw}}, request))
            return
        command = request["execute"]
        if command in self._agent.unanswered:
            return
        reply = self._agent.answer(command, request.get("arguments", {}))
        marker = b"\xff" if command == "guest-sync-delimited" and "return" in reply else b""
        send = self._faults[command].popleft() if self._faults.get(command) else self._write
        send(marker + _encode(reply, request))

    def _write(self, data):
        self._output += data
        if not self._piece_timer:
            self._flush()

    def _flush(self):
        self._piece_timer = None
        if not self._client or not self._output:
            return
        try:
            del self._output[: self._client.send(self._output[: self._piece])]
        except BlockingIOError:
            pass
        except ConnectionError:
            self.hang_up()
            return
        if self._flood and not self._output:
            self._output += self._flood
        if self._piece and self._output:
            self._piece_timer = loop.call_later(_PAUSE_BETWEEN_PIECES, self._flush)
        self._await_room(bool(self._output) and not self._piece)

    def _await_room(self, wanted):
        if wanted and not self._awaiting_room:
            loop.add_writer(self._client, self._flush)
        elif self._awaiting_room and not wanted:
            loop.remove_writer(self._client)
        self._awaiting_room = wanted


def _parse(data):
    """Gives the complete values (a ValueError for each bad one), and what is left.

    Like QEMU, it finds a value's end by counting brackets, and starts afresh after 0xFF.
    """
    values, start, depth = [], 0, 0
    for match in _TOKEN.finditer(data):
        token = match[0]
        depth += (token in (b"{", b"[")) - (token in (b"}", b"]"))
        if token.endswith(b"\xff"):
            stray = token[:-1].decode(errors="replace")
            values.append(ValueError(f"stray '{stray}\ufffd'"))
        elif depth <= 0 and (token in (b"}", b"]") or match.end() < len(data)):
            values.append(_decode(data[start : match.end()]))
        else:
            continue
        start, depth = match.end(), 0
    return values, data[start:].lstrip()


def _decode(text):
    try:
        return json.loads(text.decode())
    except ValueError:
        return ValueError("expecting value")


def _find_flaw(request):
    """Returns qemu-ga's error text for a value that is not a valid request, or else None."""
    if isinstance(request, ValueError):
        return f"JSON parse error, {request}"
    if not isinstance(request, dict):
        return "QMP input must be a JSON object"
    if unexpected := request.keys() - {"execute", "arguments", "id"}:
        return f"QMP input member '{min(unexpected)}' is unexpected"
    if "execute" not in request:
        return "QMP input lacks member 'execute'"
    if not isinstance(request["execute"], str):
        return "QMP input member 'execute' must be a string"
    if not isinstance(request.get("arguments", {}), dict):
        return "QMP input member 'arguments' must be an object"
    return None


def _encode(reply, request):
    if isinstance(request, dict) and "id" in request:
        reply = {**reply, "id": request["id"]}
    return json.dumps(reply).encode() + b"\n"
