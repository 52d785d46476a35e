"""Meeting files' modes as an ordinary user does, even where the tests run as root."""

import ctypes
from contextlib import contextmanager

CAPABILITIES_V3 = 0x20080522


@contextmanager
def without_privilege():
    """Binds only this thread, and no program that it starts."""
    libc, header, held = ctypes.CDLL(None), (ctypes.c_uint32 * 2)(CAPABILITIES_V3, 0), (ctypes.c_uint32 * 6)()
    assert libc.capget(header, held) == 0
    assert libc.capset(header, (ctypes.c_uint32 * 6)(0, *held[1:])) == 0  # The first word is of those in effect.
    try:
        yield
    finally:
        libc.capset(header, held)
