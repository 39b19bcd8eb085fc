#!/usr/bin/env python3
"""Prints a VM's address, through the C library and nothing but ctypes: wait.py TARGET"""

import ctypes
import select
import sys
from contextlib import ExitStack
from ctypes import POINTER, byref, c_bool, c_char_p, c_int, c_void_p

MODE_WAIT = 0
EVENT_RESULT = 1
ERROR_OUT = POINTER(c_void_p)

# Without these, ctypes would cut pointers down to ints.
SIGNATURES: dict[str, tuple[type | None, list[type]]] = {
    "client_new": (c_void_p, [ERROR_OUT]),
    "client_read_environment": (c_bool, [c_void_p, ERROR_OUT]),
    "client_start": (c_void_p, [c_void_p, c_void_p, c_void_p, ERROR_OUT]),
    "client_free": (None, [c_void_p]),
    "request_new": (c_void_p, [c_int]),
    "request_add_target": (c_bool, [c_void_p, c_char_p, ERROR_OUT]),
    "request_free": (None, [c_void_p]),
    "wait_get_fd": (c_int, [c_void_p]),
    "wait_next_event": (c_void_p, [c_void_p]),
    "wait_free": (None, [c_void_p]),
    "event_get_type": (c_int, [c_void_p]),
    "event_get_result": (c_void_p, [c_void_p]),
    "event_free": (None, [c_void_p]),
    "result_get_address": (c_char_p, [c_void_p]),
    "result_get_message": (c_char_p, [c_void_p]),
    "error_get_message": (c_char_p, [c_void_p]),
    "error_free": (None, [c_void_p]),
}

library = ctypes.CDLL("libguestip.so.0")
for name, (returns, takes) in SIGNATURES.items():
    function = getattr(library, f"guestip_{name}")
    function.restype, function.argtypes = returns, takes


class GuestipError(Exception):
    """The request was wrong, or the VM did not become ready."""


def checked(call: str, *arguments: object) -> int:
    """Calls a function whose last parameter is an error, and raises that."""
    error = c_void_p()
    value: int = getattr(library, f"guestip_{call}")(*arguments, byref(error))
    if not value:
        message = library.guestip_error_get_message(error).decode()
        library.guestip_error_free(error)
        raise GuestipError(message)
    return value


def first_result_event(waiting: int) -> int:
    """Sleeps in Python, which in guestip_client_wait() could not raise KeyboardInterrupt."""
    while True:
        select.select([library.guestip_wait_get_fd(waiting)], [], [])
        event: int = library.guestip_wait_next_event(waiting)
        if event and library.guestip_event_get_type(event) == EVENT_RESULT:
            return event
        library.guestip_event_free(event)


def wait(target: str) -> str:
    """Blocks until the VM has an address. Other Python threads run meanwhile."""
    with ExitStack() as cleanup:
        client = checked("client_new")
        cleanup.callback(library.guestip_client_free, client)
        checked("client_read_environment", client)

        request = library.guestip_request_new(MODE_WAIT)
        cleanup.callback(library.guestip_request_free, request)
        checked("request_add_target", request, target.encode())

        waiting = checked("client_start", client, request, None)
        cleanup.callback(library.guestip_wait_free, waiting)
        event = first_result_event(waiting)
        cleanup.callback(library.guestip_event_free, event)

        result = library.guestip_event_get_result(event)
        address: bytes | None = library.guestip_result_get_address(result)
        if address is None:
            raise GuestipError(library.guestip_result_get_message(result).decode())
        return address.decode()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(f"usage: {sys.argv[0]} TARGET")
    try:
        print(wait(sys.argv[1]))
    except GuestipError as failure:
        sys.exit(str(failure))
