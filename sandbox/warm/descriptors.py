"""Sends descriptors over a socket. Python has `socket.send_fds` only from 3.9."""

from __future__ import annotations

import socket
from array import array


def send(link: socket.socket, message: bytes, fd: int) -> None:
    link.sendmsg([message], [(socket.SOL_SOCKET, socket.SCM_RIGHTS, array("i", [fd]))])


def receive(link: socket.socket, size: int, most: int) -> tuple[bytes, list[int]]:
    message, extras, _, _ = link.recvmsg(size, socket.CMSG_LEN(most * array("i").itemsize))
    return message, [fd for _, _, data in extras for fd in array("i", data)]
