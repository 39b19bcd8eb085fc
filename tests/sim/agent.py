"""A scripted QEMU guest agent: what it knows, and how it answers each command.

    with Agent(running=False).listen(tmp_path / "agent.sock") as agent:
        ...start the client on agent.path...
        agent.wait_asked(1, "guest-sync-delimited")
        agent.set(running=True, interfaces=linux(interface("eth0", MAC, "10.0.0.5/24")))

agent_socket.py carries it over a socket; the Proxmox simulator calls it directly.
"""

import base64
import itertools
import time
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from .agent_socket import AgentSocket
from .background import PATIENCE, Changes, on_loop
from .network import Route, has_address, linux, route_files

INTERFACES = "guest-network-get-interfaces"
ROUTES = "guest-network-get-route"
FILE_AND_EXEC_COMMANDS = frozenset(
    {"guest-file-open", "guest-file-read", "guest-file-close", "guest-exec", "guest-exec-status"}
)
"""The simulated commands that RHEL's configuration of the agent disables."""

_SERVED_WHILE_FROZEN = {
    "guest-ping",
    "guest-info",
    "guest-sync",
    "guest-sync-delimited",
    "guest-fsfreeze-status",
}
_TYPE_NAMES = {int: "integer", str: "string", list: "array", bool: "boolean"}
_MAX_READ = 48 << 20
_MAX_OUTPUT = 16 << 20
_COMMANDS = {}


class RefusedError(Exception):
    """Raised by a command, to make the agent send an error reply."""

    def __init__(self, description, kind="GenericError"):
        super().__init__(description)
        self.reply = {"error": {"class": kind, "desc": description}}


@dataclass
class Program:
    """The result of a guest-exec. The first `polls` status requests say that it still runs."""

    stdout: bytes | str = b""
    stderr: bytes | str = b""
    exitcode: int = 0
    polls: int = 0


def _command(name, required=None, optional=None):
    """Registers a method as a command, with the types of its arguments."""

    def register(method):
        _COMMANDS[name] = (method, required or {}, {**(required or {}), **(optional or {})})
        return method

    return register


@dataclass(eq=False)
class Agent:
    """A guest agent whose fields decide its replies. Change them with set(), from any thread."""

    interfaces: list = field(default_factory=linux)
    routes: Sequence[Route] = ()
    files: dict = field(default_factory=dict)
    """Maps a path to the file's bytes or text, or to the OSError that opening it gives."""
    programs: dict = field(default_factory=dict)
    """Maps a path for guest-exec to a Program, or to a function from the arguments to one."""
    version: str = "8.2.2"
    running: bool = True
    """If false, no program in the guest has the port open, and requests wait until one has."""
    hung: bool = False
    """If true, the agent has the port open, but requests wait."""
    frozen: bool = False
    blocked: Collection[str] = ()
    """Commands that its configuration disables."""
    unanswered: Collection[str] = ()
    """Commands that it reads and never answers."""
    replies: dict = field(default_factory=dict)
    """Maps a command to a whole reply, such as {"return": 5}, that replaces the true one."""
    delay: float = 0.0
    """Seconds that each command takes."""

    def __post_init__(self):
        self.asked = Counter()
        """The requests that have arrived, answered or not, by command."""
        self.executed = []
        """The command line of each guest-exec."""
        self.open_files = {}
        self.address_time = None
        """The time.monotonic() since which the agent has been running with an address, or None."""
        self.socket = None
        self.changes = Changes()
        self._processes = {}
        self._numbers = itertools.count(1000)
        self._cues = []
        self._note_address()

    @on_loop
    def listen(self, path):
        """Serves the agent on a unix socket. The methods of agent.socket then inject faults."""
        self.socket = AgentSocket(self, str(path))
        return self

    @property
    def path(self):
        return self.socket.path

    @on_loop
    def close(self):
        """Removes the socket, as when QEMU exits."""
        if self.socket:
            self.socket.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    @on_loop
    def set(self, **fields):
        self._assign(fields)
        if self.socket:
            self.socket.serve()

    @on_loop
    def when_asked(self, times, command=INTERFACES, **fields):
        """Sets the fields on arrival of the n-th such request from now, before it is answered."""
        self._cues.append((command, self.asked[command] + times, fields))

    def wait_asked(self, times=1, command=INTERFACES, timeout=PATIENCE):
        """Blocks until that many such requests have arrived in all."""
        what = f"request {times} for {command}"
        self.changes.wait(lambda: self.asked[command] >= times, what, timeout)

    @on_loop
    def restart(self):
        """Forgets handles, processes and unanswered requests, as a new agent process does."""
        self.open_files.clear()
        self._processes.clear()
        if self.socket:
            self.socket.forget_input()

    @property
    def responsive(self):
        return self.running and not self.hung

    def note_request(self, command):
        self.asked[command] += 1
        for cue_command, count, fields in self._cues:
            if (cue_command, count) == (command, self.asked[command]):
                self._assign(fields)
        self.changes.notify()

    def answer(self, command, arguments):
        """Runs a command, and gives its whole reply."""
        if command in self.replies:
            return dict(self.replies[command])
        try:
            self._check_available(command)
            method, required, allowed = _COMMANDS[command]
            _check_arguments(arguments, required, allowed)
            return {"return": method(self, arguments)}
        except RefusedError as error:
            return error.reply

    def _assign(self, fields):
        for name, value in fields.items():
            if name not in self.__dataclass_fields__:
                raise TypeError(f"an agent has no field {name!r}")
            setattr(self, name, value)
        self._note_address()
        self.changes.notify()

    def _note_address(self):
        if not (self.running and has_address(self.interfaces)):
            self.address_time = None
        elif self.address_time is None:
            self.address_time = time.monotonic()

    def _since(self, *version):
        return tuple(map(int, self.version.split("."))) >= version

    def _knows(self, command):
        return command in _COMMANDS and (command != ROUTES or self._since(9, 1))

    def _enabled(self, command):
        return command not in self.blocked and (not self.frozen or command in _SERVED_WHILE_FROZEN)

    def _check_available(self, command):
        if not self._knows(command):
            raise RefusedError(f"The command {command} has not been found", "CommandNotFound")
        if self._enabled(command):
            return
        text = f"Command {command} has been disabled"
        if not self._since(6):
            text = f"The command {command} has been disabled for this instance"
        elif self._since(9, 1):
            text += ": the command is not allowed"
        elif self.frozen:
            text += ": the agent is in frozen state"
        raise RefusedError(text, "CommandNotFound" if self._since(4) else "GenericError")

    @_command("guest-sync", {"id": int})
    @_command("guest-sync-delimited", {"id": int})
    def _sync(self, arguments):
        return arguments["id"]

    @_command("guest-ping")
    def _ping(self, _):
        return {}

    @_command("guest-info")
    def _info(self, _):
        commands = [
            {"enabled": self._enabled(name), "name": name, "success-response": True}
            for name in _COMMANDS
            if self._knows(name)
        ]
        return {"version": self.version, "supported_commands": commands}

    @_command("guest-fsfreeze-status")
    def _freeze_status(self, _):
        return "frozen" if self.frozen else "thawed"

    @_command(INTERFACES)
    def _get_interfaces(self, _):
        return self.interfaces

    @_command(ROUTES)
    def _get_routes(self, _):
        for path in route_files(self.routes):
            if isinstance(problem := self.files.get(path), OSError):
                raise RefusedError(f'open("{path}"): {problem.strerror}')
        return [route.as_reported() for route in self.routes]

    @_command("guest-file-open", {"path": str}, {"mode": str})
    def _open(self, arguments):
        path = arguments["path"]
        content = {**route_files(self.routes), **self.files}.get(path)
        if content is None or isinstance(content, OSError):
            cause = content.strerror if content else "No such file or directory"
            mode = arguments.get("mode", "r")
            raise RefusedError(f"failed to open file '{path}' (mode: '{mode}'): {cause}")
        handle = next(self._numbers)
        self.open_files[handle] = memoryview(_as_bytes(content))
        return handle

    def _unread(self, handle):
        if handle not in self.open_files:
            raise RefusedError(f"handle '{handle}' has not been found")
        return self.open_files[handle]

    @_command("guest-file-read", {"handle": int}, {"count": int})
    def _read(self, arguments):
        unread = self._unread(arguments["handle"])
        count = arguments.get("count", 4096)
        if not 0 <= count <= _MAX_READ:
            raise RefusedError(f"value '{count}' is invalid for argument count")
        data = unread[:count]
        self.open_files[arguments["handle"]] = unread[count:]
        return {"count": len(data), "buf-b64": _base64(data), "eof": len(data) < count}

    @_command("guest-file-close", {"handle": int})
    def _close_file(self, arguments):
        self._unread(arguments["handle"])
        del self.open_files[arguments["handle"]]
        return {}

    @_command(
        "guest-exec",
        {"path": str},
        {"arg": list, "env": list, "input-data": str, "capture-output": bool},
    )
    def _execute(self, arguments):
        path, words = arguments["path"], arguments.get("arg", [])
        self.executed.append([path, *words])
        if path not in self.programs:
            raise RefusedError(
                "Guest agent command failed, error was 'Failed to execute child process "
                f"“{path}” (No such file or directory)'"
            )
        program = self.programs[path]
        program = program(words) if callable(program) else program
        pid = next(self._numbers)
        self._processes[pid] = _statuses(program, arguments.get("capture-output"))
        return {"pid": pid}

    @_command("guest-exec-status", {"pid": int})
    def _process_status(self, arguments):
        status = next(self._processes.get(arguments["pid"], iter(())), None)
        if status is None:
            raise RefusedError("Invalid parameter 'pid'")
        return status


def _check_arguments(arguments, required, allowed):
    for name in required:
        if name not in arguments:
            raise RefusedError(f"Parameter '{name}' is missing")
    for name, value in arguments.items():
        if name not in allowed:
            raise RefusedError(f"Parameter '{name}' is unexpected")
        if type(value) is not allowed[name]:
            expected = _TYPE_NAMES[allowed[name]]
            raise RefusedError(f"Invalid parameter type for '{name}', expected: {expected}")


def _statuses(program, captured):
    """The successive replies to guest-exec-status; the last can be had only once."""
    for _ in range(program.polls):
        yield {"exited": False}
    status = {"exitcode": program.exitcode, "exited": True}
    for stream, output in (("out", program.stdout), ("err", program.stderr)):
        if captured and output:
            data = _as_bytes(output)
            status[f"{stream}-data"] = _base64(data[:_MAX_OUTPUT])
            status[f"{stream}-truncated"] = len(data) > _MAX_OUTPUT
    yield status


def _as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def _base64(data):
    return base64.b64encode(data).decode()
