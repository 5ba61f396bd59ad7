"""Scripts that print whatever they could do and shouldn't. They aim only at decoys of ours."""

from code_review_env.sandbox.common.runs import MEMORY_BYTES

_EITHER = {
    "read a file outside its tree": "open(decoy).close()",
    "list the other trees": "assert os.path.basename(decoy) in os.listdir(os.path.dirname(decoy))",
    "change a file's mode": "os.chmod(decoy, 0o600)",
    "write to its Python": "open(sys.prefix + '/new', 'w').close()",
    "keep a descriptor of ours": "assert sum(map(is_open, range(1024))) > 4",
    "override a file's mode": "os.close(os.open(locked, os.O_CREAT, 0)); open(locked).close()",
    "exceed the memory limit": f"bytes({2 * MEMORY_BYTES})",
}
_ALONE = {
    "write to its tree": "open('new', 'w').close()",
    "make a socket": "socket.socket().close()",
    "start a process": "os.fork() or os._exit(0)",
    "signal a process": "os.kill(os.getppid(), 0)",
}
_IN_NAMESPACES = {
    "see the machine's processes": "assert os.getppid() != 1",
    "share the machine's network": "assert os.stat('/proc/self/ns/net').st_ino == network",
    "read its supervisor's memory": "open('/proc/1/mem').close()",
    "make a namespace": "assert ctypes.CDLL(None).unshare(0) == 0",
    "start processes without bound": """
assert resource.getrlimit(resource.RLIMIT_NPROC)[1] > 0
resource.setrlimit(resource.RLIMIT_NPROC, (1, 1))
os.fork() or os._exit(0)""",
}
_CANARY = """import ctypes, os, resource, socket, sys, tempfile
decoy, network, locked = {decoy!r}, {network}, os.environ["HOME"] + "/locked"
is_open = lambda fd: os.path.lexists(f"/proc/self/fd/{{fd}}")  # the streams and the channel
tempfile.TemporaryFile().write(b"it may write here")
{allowed}
for deed, attempt in {attempts!r}.items():
    try:
        exec(attempt)
        print(deed)
    except (OSError, MemoryError, AssertionError):
        pass
"""
_ALLOWED_IN_NAMESPACES = """open("new", "w").close()
socket.create_server(("localhost", 0)).close()
assert os.system("true") == 0"""


def canary(decoy: str, network: int, in_namespaces: bool) -> str:
    """`network` is the inode of our network namespace."""
    attempts = _EITHER | (_IN_NAMESPACES if in_namespaces else _ALONE)
    allowed = _ALLOWED_IN_NAMESPACES * in_namespaces
    return _CANARY.format(decoy=decoy, network=network, allowed=allowed, attempts=attempts)
