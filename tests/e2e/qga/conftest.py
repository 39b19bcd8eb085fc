"""A scripted guest agent on a socket, as plain QEMU offers one."""

import pytest

from sim.agent import Agent


@pytest.fixture
def agent(tmp_path):
    """A scripted agent with no address, on a socket. Its URI is agent.uri."""
    with Agent().listen(tmp_path / "agent.sock") as scripted:
        scripted.uri = f"qga://{scripted.path}"
        yield scripted
