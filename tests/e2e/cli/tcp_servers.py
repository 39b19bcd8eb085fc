"""Runs a command in the present network namespace, which must be new, beside servers on port 22.

    tcp_servers.py ADDRESS=KIND... -- COMMAND...

An address that is not named has no route. The kinds are:

    greets     Sends an SSH greeting at once.
    slow       Sends it after SLOW_GREETING_S.
    mute       Accepts connections, and sends nothing.
    mute-once  Sends nothing on the first connection, and greets the later ones.
    refuses    Has the address, but no server.
    host       Greets, and has the address on a NIC, where guestip takes it for the host's own.
"""

import contextlib
import itertools
import socket
import subprocess
import sys
import threading
import time

GREETING = b"SSH-2.0-test\r\n"
SLOW_GREETING_S = 5.5  # longer than the time after which guestip makes a second connection


def ip(command):
    subprocess.run(["ip", *command.split()], check=True)


def greet(connection, delay):
    time.sleep(delay)
    with connection, contextlib.suppress(OSError):
        connection.sendall(GREETING)


def serve(server, kind):
    unanswered = []
    for number in itertools.count():
        connection = server.accept()[0]
        if kind == "mute" or (kind == "mute-once" and number == 0):
            unanswered.append(connection)
        else:
            delay = SLOW_GREETING_S if kind == "slow" else 0
            threading.Thread(target=greet, args=(connection, delay), daemon=True).start()


def main(arguments):
    split = arguments.index("--")
    ip("link set lo up")
    for address, kind in (word.split("=") for word in arguments[:split]):
        if kind == "host":
            ip("link add uplink up type veth peer name switch")
        ip(f"address add {address} dev {'uplink' if kind == 'host' else 'lo'} nodad")
        if kind != "refuses":
            family = socket.AF_INET6 if ":" in address else socket.AF_INET
            server = socket.create_server((address, 22), family=family)
            threading.Thread(target=serve, args=(server, kind), daemon=True).start()
    return subprocess.run(arguments[split + 1 :], check=False).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
