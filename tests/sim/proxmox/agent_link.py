"""How pvedaemon talks to a VM's agent: a new connection for each command, one at a time."""

import asyncio
import json
import random

from ..agent import Agent
from ..background import loop
from .errors import ApiError
from .lock import Lock
from .release import Delays

_phases = random.Random(0)


class AgentLink:
    def __init__(self, vm):
        self._vm = vm
        self._socket = Lock(self._failure("got timeout", "guest-ping").message)
        self._closed_at = -_phases.random()

    @property
    def port_is_open(self):
        """Whether a program in the guest has the agent's port open."""
        return not isinstance(self._vm.agent, Agent) or self._vm.agent.running

    async def check_available(self):
        vm = self._vm
        if "agent" not in vm.config:
            raise ApiError("No QEMU guest agent configured")
        if not vm.running:
            raise ApiError(f"VM {vm.vmid} is not running")
        try:
            await self._exchange("guest-ping", {}, vm.cluster.delays.agent_ping)
        except ApiError:
            raise ApiError("QEMU guest agent is not running") from None

    async def command(self, name, arguments=None):
        """Gives what the command returns, or the whole reply if that is an error."""
        reply = await self._exchange(name, arguments or {}, self._vm.cluster.delays.agent_command)
        return reply.get("return", reply)

    def _failure(self, text, command):
        peer = "qga" if self._vm.cluster.release.since(9) else "qmp"
        return ApiError(f"VM {self._vm.vmid} {peer} command '{command}' failed - {text}")

    async def _exchange(self, command, arguments, timeout):
        vm = self._vm
        if not vm.running:
            raise ApiError(f"VM {vm.vmid} not running")
        if not vm.agent_port:
            raise self._failure("unable to open monitor socket", command)
        deadline = loop.time() + timeout
        reply = None
        try:
            # A scaled time-out can be so short that a busy machine alone would make it run out
            # while another call has its turn.
            async with self._socket.held(max(timeout, Delays.agent_ping)):
                ask = self._ask_scripted if isinstance(vm.agent, Agent) else self._ask_real
                reply = await ask(command, arguments, deadline)
                self._closed_at = loop.time()
        except ApiError:
            pass  # another call held the socket for all that time
        if reply is None:
            raise self._failure(
                "got timeout" if vm.running else "client closed connection", command
            )
        return reply

    async def _ask_scripted(self, command, arguments, deadline):
        vm, agent = self._vm, self._vm.agent

        def can_answer():
            awake = agent.responsive and vm.qmpstatus == "running"
            return awake and command not in agent.unanswered

        # With no client, an agent looks at its port only now and then.
        if can_answer() and (period := vm.cluster.delays.agent_poll):
            await asyncio.sleep(period - (loop.time() - self._closed_at) % period)
        agent.note_request(command)
        await agent.changes.until(lambda: can_answer() or not vm.running, deadline - loop.time())
        if not can_answer():
            return None
        if agent.delay:
            left = deadline - loop.time()
            await asyncio.sleep(min(agent.delay, left))
            if agent.delay > left:
                return None
        return agent.answer(command, arguments)

    async def _ask_real(self, command, arguments, deadline):
        """A real agent does not speed up with the time scale, so it gets the real time-out."""
        timeout = Delays.agent_ping if command == "guest-ping" else Delays.agent_command
        try:
            return await asyncio.wait_for(self._converse(command, arguments), timeout)
        except (OSError, EOFError, ValueError, asyncio.TimeoutError):
            await asyncio.sleep(deadline - loop.time())
            return None

    async def _converse(self, command, arguments):
        reader, writer = await asyncio.open_unix_connection(self._vm.agent, limit=64 << 20)
        try:
            sync = {"id": _phases.randrange(1 << 31)}
            for name, values in (("guest-sync-delimited", sync), (command, arguments)):
                writer.write(json.dumps({"execute": name, "arguments": values}).encode() + b"\n")
            while True:
                await reader.readuntil(b"\xff")
                if json.loads(await reader.readline()) == {"return": sync["id"]}:
                    return json.loads(await reader.readline())
        finally:
            writer.close()
