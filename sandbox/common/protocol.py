"""What the server, a fork server and its children say to one another."""

HEADER_BYTES = 5
FORK_BATCH_SIZE = 8  # how many children are forked at a time, at first
MOST_FORKS = 16  # and when they are taken quickly

# Server to fork server. The number is a child's id, or for FORK how many are wanted.
FORK = b"F"
KILL = b"K"
KILL_AND_REPORT = b"A"  # answered on a socket of its own, with the child's wait status

# Fork server to server. The number is a child's id, and its socket comes along.
CHILD = b"C"

# Server to child. Like all that follow, the number is the length of the payload.
WORK = b"W"

# Child to server. Only READY, sent before any submitted code has run, can be trusted.
READY = b"Y"
LOADED = b"L"
BAD_SYNTAX = b"S"
NEEDS_MODULE = b"I"
RETURNED = b"V"
RAISED = b"E"


def header(kind: bytes, number: int) -> bytes:
    return kind + number.to_bytes(4, "little")


def read_header(data: "bytes | bytearray") -> "tuple[bytes, int]":
    return bytes(data[:1]), int.from_bytes(data[1:HEADER_BYTES], "little")


def payload_size(data: "bytes | bytearray") -> int:
    """The number of `read_header`, for a child, to which a method call costs a page."""
    return data[1] | data[2] << 8 | data[3] << 16 | data[4] << 24


def frame(kind: bytes, payload: bytes = b"") -> bytes:
    return header(kind, len(payload)) + payload
