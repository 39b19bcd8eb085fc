#!/usr/bin/python3
"""Stands in for qm and pvesm on a simulated node: hands its arguments to the simulator."""

import json
import os
import socket
import sys

if __name__ == "__main__":
    with socket.socket(socket.AF_UNIX) as simulator:
        simulator.connect("/run/simulator.sock")
        words = [os.path.basename(sys.argv[0]), *sys.argv[1:]]
        simulator.sendall(json.dumps(words).encode() + b"\n")
        succeeded, text = json.loads(simulator.makefile().readline())
    print(text, file=sys.stdout if succeeded else sys.stderr)
    sys.exit(0 if succeeded else 255)
