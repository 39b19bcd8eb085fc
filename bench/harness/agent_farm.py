"""Thousands of guest agents, played by a process of its own with replies that are made beforehand.

The scripted agent of the tests parses and encodes each message, and shares an interpreter with the
code that times guestip. With 10,000 of those, a benchmark would measure the agents.
"""

import ipaddress
import json
import multiprocessing
import random
import select
import socket
import time
from multiprocessing.connection import Connection
from pathlib import Path

from sim.network import interface, linux, slaac

MAC = "52:54:00:2e:06:6f"
FIRST = ipaddress.ip_address("10.0.0.1")


def guest(*addresses: object) -> list[object]:
    interfaces: list[object] = linux(interface("eth0", MAC, slaac(MAC), *map(str, addresses)))
    return interfaces


def reply(value: object) -> bytes:
    return json.dumps({"return": value}).encode() + b"\n"


def listen(path: Path) -> socket.socket:
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(str(path))
    listener.listen(1)
    return listener


def serve(paths: list[Path], spread: float, seed: float, parent: Connection) -> None:
    """Plays the agents until every client has left.

    Once all have been asked, agent n gets the address FIRST + n at a random time within `spread`.
    """
    without_address = reply(guest())
    with_address = [reply(guest(FIRST + n)) for n in range(len(paths))]
    moments = [float("inf")] * len(paths)
    unasked = set(range(len(paths)))
    requests = 0

    # By descriptor: the agent's number, its socket, and whether that is still the listening one.
    ends = {(end := listen(path)).fileno(): (n, end, True) for n, path in enumerate(paths)}
    poll = select.epoll()
    for fd in ends:
        poll.register(fd, select.EPOLLIN)
    parent.send("listening")

    while ends:
        for fd, _ in poll.poll():
            n, end, is_listening = ends[fd]
            request = b"" if is_listening else end.recv(4096)
            requests += bool(request)
            if not request:
                if is_listening:
                    client = end.accept()[0]
                    ends[client.fileno()] = (n, client, False)
                    poll.register(client, select.EPOLLIN)
                ends.pop(fd)[1].close()
            elif request[0] == 0xFF:
                end.send(b"\xff" + reply(json.loads(request[1:])["arguments"]["id"]))
            else:
                end.send(with_address[n] if time.monotonic() >= moments[n] else without_address)
                if n in unasked:
                    unasked.remove(n)
                    if not unasked:
                        start, chance = time.monotonic(), random.Random(seed)
                        moments = [start + chance.uniform(0, spread) for _ in paths]
                        parent.send("asked")
    parent.send((moments, requests))


class AgentFarm:
    """Runs `count` agents in a child process until its `with` ends. Each takes one client."""

    def __init__(self, folder: Path, count: int, spread: float, seed: float) -> None:
        self.paths = [folder / str(n) for n in range(count)]
        self._pipe, theirs = multiprocessing.Pipe()
        self._process = multiprocessing.Process(
            target=serve, args=(self.paths, spread, seed, theirs)
        )
        self._process.start()
        theirs.close()
        self._pipe.recv()

    def wait_until_all_are_asked(self) -> None:
        self._pipe.recv()

    def finish(self) -> tuple[list[float], int]:
        """Gives the time.monotonic() of each agent's address, and the number of requests."""
        outcome: tuple[list[float], int] = self._pipe.recv()
        return outcome

    def __enter__(self) -> "AgentFarm":
        return self

    def __exit__(self, *exception: object) -> None:
        self._process.kill()
        self._process.join()
        for path in self.paths:
            path.unlink()
