#!/usr/bin/env python3
"""Prints a VM's address, through the C library and nothing but ctypes: wait.py TARGET"""

import ctypes
import sys
from contextlib import ExitStack
from ctypes import POINTER, byref, c_bool, c_char_p, c_int, c_size_t, c_void_p

MODE_WAIT = 0
ERROR_OUT = POINTER(c_void_p)

# Without these, ctypes would cut pointers down to ints.
SIGNATURES: dict[str, tuple[type | None, list[type]]] = {
    "client_new": (c_void_p, [ERROR_OUT]),
    "client_read_environment": (c_bool, [c_void_p, ERROR_OUT]),
    "client_wait": (c_void_p, [c_void_p, c_void_p, c_void_p, ERROR_OUT]),
    "client_free": (None, [c_void_p]),
    "request_new": (c_void_p, [c_int]),
    "request_add_target": (c_bool, [c_void_p, c_char_p, ERROR_OUT]),
    "request_free": (None, [c_void_p]),
    "results_get": (c_void_p, [c_void_p, c_size_t]),
    "results_free": (None, [c_void_p]),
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


def wait(target: str) -> str:
    """Blocks until the VM has an address. Other Python threads run meanwhile."""
    with ExitStack() as cleanup:
        client = checked("client_new")
        cleanup.callback(library.guestip_client_free, client)
        checked("client_read_environment", client)

        request = library.guestip_request_new(MODE_WAIT)
        cleanup.callback(library.guestip_request_free, request)
        checked("request_add_target", request, target.encode())

        results = checked("client_wait", client, request, None)
        cleanup.callback(library.guestip_results_free, results)
        result = library.guestip_results_get(results, 0)
        address: bytes | None = library.guestip_result_get_address(result)
        if address is None:
            raise GuestipError(library.guestip_result_get_message(result).decode())
        return address.decode()


if __name__ == "__main__":
    try:
        print(wait(sys.argv[1]))
    except GuestipError as failure:
        sys.exit(str(failure))
