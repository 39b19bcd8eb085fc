"""A proxy that drops, delays or cuts the bytes of any protocol, as a random seed decides."""

import asyncio
import contextlib
import itertools
import random
import socket
import struct
import threading
from collections import Counter

from sim.background import run

FAULTS = ("drop", "delay", "split", "truncate", "reset")
LOSSES = {"drop", "truncate", "reset"}  # the faults after which bytes never arrive


class FaultyProxy:
    """Forwards from `address` to `target`. Both are ports on loopback, or both are socket paths.

    Each piece that it reads meets a fault with probability `rate`. The seed fixes the faults of
    each connection, piece by piece; where the kernel cuts the pieces can still vary. With a rate of
    0 there are no faults, except for the one that spoil_once() asks for. Every piece is also held
    for `latency` seconds.
    """

    def __init__(self, target, seed, rate, path=None, latency=0):
        self.injected = Counter()
        self._target, self._seed, self._rate = target, seed, rate
        self._latency = latency
        self._numbers = itertools.count()
        self._connections = set()
        self._clients = []
        self._next_faults = {}
        self._spoilt = threading.Event()
        self._server = run(self._listen(path))
        self.address = path or self._server.sockets[0].getsockname()[1]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        run(self._close())

    def count_connections(self):
        """Returns the number of connections that the proxy has accepted so far."""
        return len(self._clients)

    def spoil_once(self, fault):
        """Applies that fault to the server's next piece of data on each existing connection.

        Returns a threading.Event that is set when this has happened on one of them.
        """
        self._next_faults = dict.fromkeys(list(self._clients), fault)
        return self._spoilt

    async def _listen(self, path):
        if path:
            return await asyncio.start_unix_server(self._accept, path)
        return await asyncio.start_server(self._accept, "127.0.0.1", 0)

    async def _close(self):
        self._server.close()
        for connection in self._connections:
            connection.cancel()
        await asyncio.gather(*self._connections, return_exceptions=True)

    async def _connect(self):
        if isinstance(self._target, int):
            return await asyncio.open_connection("127.0.0.1", self._target)
        return await asyncio.open_unix_connection(self._target)

    def _accept(self, reader, writer):
        connection = asyncio.create_task(self._serve(reader, writer))
        connection.add_done_callback(lambda _: writer.transport.abort())
        self._connections.add(connection)
        self._clients.append(writer)

    async def _serve(self, from_client, to_client):
        name = f"{self._seed}/{next(self._numbers)}"
        from_server, to_server = await self._connect()
        directions = [
            asyncio.create_task(self._carry(from_client, to_server, to_client, f"{name}/up")),
            asyncio.create_task(self._carry(from_server, to_client, to_client, f"{name}/down")),
        ]
        try:
            await asyncio.wait(directions, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for direction in directions:
                direction.cancel()
            to_server.close()

    async def _carry(self, reader, writer, to_client, name):
        """Copies one direction of a connection, and returns when the connection is to end."""
        dice = random.Random(name)
        with contextlib.suppress(OSError):
            while piece := await reader.read(65536):
                fault = dice.choice(FAULTS) if dice.random() < self._rate else None
                cut, pause = int(dice.random() * len(piece)), dice.uniform(0, 0.3)
                if writer in self._next_faults:
                    fault, cut = self._next_faults.pop(writer), len(piece) // 2
                    self._spoilt.set()
                self.injected.update([fault] if fault else [])

                if self._latency:
                    await asyncio.sleep(self._latency)
                if fault == "reset":
                    no_linger = struct.pack("ii", 1, 0)
                    client = to_client.get_extra_info("socket")
                    client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, no_linger)
                    return
                if fault in ("split", "truncate"):
                    writer.write(piece[:cut])
                    piece = piece[cut:]
                if fault == "truncate":
                    return
                if fault in ("split", "delay"):
                    await asyncio.sleep(pause)
                if fault != "drop":
                    writer.write(piece)
                    await writer.drain()
