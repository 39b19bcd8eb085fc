"""A scripted guest agent, for the tests of the guestip_wait resource."""

import contextlib
import tempfile

import pytest

from sim.agent import Agent


@pytest.fixture
def listen():
    """Starts an agent on a socket, and gives it with its `uri`."""
    with contextlib.ExitStack() as stack:
        # pytest's own folders are too deep for a socket's name.
        folder = stack.enter_context(tempfile.TemporaryDirectory())

        def start(name="web", **fields):
            agent = stack.enter_context(Agent(**fields).listen(f"{folder}/{name}"))
            agent.uri = f"qga://{folder}/{name}"
            return agent

        yield start
