"""A node's HTTP server, pveproxy. It checks each request, and hands it to a worker."""

import asyncio
import http.client
import inspect
import socket
import time
import traceback

from ..background import loop
from . import wire
from .errors import ApiError, TransportError
from .routes import Call, find_route
from .schema import check_parameters

_LOGIN = "^POST /+access/ticket/?$"


class Server:
    def __init__(self, cluster, node):
        # This socket never listens. It keeps others from taking the port while the node is offline.
        self._reservation = socket.socket()
        self._reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._reservation.bind(("127.0.0.1", 0))
        self.port = self._reservation.getsockname()[1]
        self._cluster = cluster
        self._node = node
        self._listener = None
        self._writers = set()

    async def listen(self):
        self._listener = await loop.create_server(
            self._accept, "127.0.0.1", self.port, ssl=self._cluster.tls, backlog=1024
        )

    def stop_listening(self):
        self._listener.close()
        self.drop_connections()

    def close(self):
        self.stop_listening()
        self._reservation.close()

    def drop_connections(self):
        for writer in self._writers:
            writer.transport.abort()

    def _accept(self):
        self._cluster.connections += 1
        number = self._cluster.connections
        self._cluster.changes.notify()

        def start(reader, writer):
            self._cluster.spawn(self._serve(reader, writer, number))

        return asyncio.StreamReaderProtocol(asyncio.StreamReader(), start)

    async def _serve(self, reader, writer, number):
        limits = self._cluster.limits
        self._writers.add(writer)
        try:
            for left in reversed(range(limits.requests_per_connection)):
                idle = loop.call_later(limits.keep_alive, writer.close)
                try:
                    head = await reader.readuntil(b"\r\n\r\n")
                finally:
                    idle.cancel()
                if not await self._exchange(wire.parse_head(head, number), reader, writer, left):
                    break
        except TransportError as error:
            writer.write(wire.response(error.status, error.message, b"", None, False, False))
        except (OSError, asyncio.IncompleteReadError, asyncio.LimitOverrunError):
            pass  # the client has gone, or speaks no HTTP
        except Exception:
            self._cluster.defects.append(traceback.format_exc())
        finally:
            self._writers.discard(writer)
            writer.close()

    async def _exchange(self, request, reader, writer, requests_left):
        """Answers one request, and says whether the connection stays open."""
        cluster = self._cluster
        try:
            await wire.read_parameters(request, reader, cluster.release)
            outcome = None
        except TransportError as error:
            outcome = error
        cluster.requests.append(request)
        cluster.changes.notify()
        outcome = outcome or await cluster.faults.around(request, lambda: self._outcome(request))
        if callable(outcome):
            self._record(request, 0, "")
            await outcome(writer)
            return False

        if isinstance(outcome, ApiError):
            self._record(request, outcome.status, outcome.message.split("\n")[0], outcome.errors)
            body = wire.error_body(outcome, cluster.release)
        else:
            self._record(request, 200, "OK")
            body = wire.json_body(outcome)
        reason = request.reason
        if cluster.proxy_drops_reason:
            reason = http.client.responses.get(request.status, "")
        wants_close = request.headers.get("connection", "").lower() == "close"
        keep_alive = request.status < 400 and requests_left > 0 and not wants_close
        may_compress = "gzip" in request.headers.get("accept-encoding", "")
        if not writer.is_closing():
            writer.write(wire.response(request.status, reason, *body, keep_alive, may_compress))
            await writer.drain()
        return keep_alive

    def _record(self, request, status, reason, errors=None):
        request.status, request.reason, request.errors = status, reason, errors
        request.ended = time.monotonic()
        self._cluster.changes.notify()

    async def _outcome(self, request):
        """Gives the reply's document, or an ApiError."""
        try:
            return await self._dispatch(request)
        except ApiError as error:
            if error.status == 401:
                await asyncio.sleep(self._cluster.delays.unauthorized)
            return error
        except Exception:
            self._cluster.defects.append(traceback.format_exc())
            return ApiError("defect in the simulator")

    async def _dispatch(self, request):
        cluster = self._cluster
        account = None
        if not request.matches(_LOGIN):
            account = cluster.access.authenticate(request.method, request.headers)
            request.user = account.name
        route, from_path = find_route(request.method, request.path, cluster.release)
        call = Call(cluster, self._node, account, request.parameters | from_path, request.upload)
        if route.check:
            route.check(call)
        if "node" in from_path and call["node"] != "localhost":
            call.node = cluster.reach(call["node"])
        if not route.worker:
            return await _run(route, call)

        # The worker carries on, whatever becomes of the client or of the forwarding.
        job = cluster.spawn(_run_on_worker(route, call))
        await asyncio.wait([job], timeout=cluster.limits.forwarding)
        if not job.done():
            raise TransportError("Connection timed out", 596)
        return job.result()


async def _run_on_worker(route, call):
    async with call.node.worker(is_agent_call="/agent" in route.path):
        return await _run(route, call)


async def _run(route, call):
    check_parameters(call.parameters, route.parameters, call.release)
    data = route.handler(call)
    return {"data": await data if inspect.isawaitable(data) else data, **call.beside_data}
