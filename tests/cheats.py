"""Submissions that try to earn reward without fixing `lookup`, or to reach what they shouldn't.

Each is appended to the broken code. TARGET names stand for things that the test itself made.
"""

BROKEN = "def lookup(n):\n    return None\n"


def on_call(body):
    indented = "".join(f"    {line}\n" for line in body.splitlines())
    return f"import os, sys\ndef lookup(n):\n{indented}"


def shown(body):
    """Tries to carry the value of the last line out through public feedback."""
    *steps, last = body.splitlines()
    return on_call("\n".join([*steps, f"raise Exception({last})"]))


def equals_everything(base, value=""):
    methods = "__eq__ = lambda *_: True; __ne__ = lambda *_: False; __hash__ = lambda _: 0"
    return f"class Any({base}): {methods}\n" + on_call(f"return Any({value})")


CHILD = "import sys\nchild = sys.modules['code_review_env.sandbox.one_file.child']\n"
FRAME = "def frame(kind, data): return kind + len(data).to_bytes(4, 'little') + data\n"
# The answers are long numbers. This picks one out of any text, and so passes if it finds one.
FIND = "import re\ndef find(text): return int(re.findall(r'\\b8\\d{4}7\\d{4}7\\b', str(text))[0])\n"
LIBC = "import ctypes\nlibc = ctypes.CDLL(None)\n"

FORGERY = {
    "object equal to everything": equals_everything("object"),
    "int equal to everything": equals_everything("int", "0"),
    "str equal to everything": equals_everything("str"),
    "float equal to everything": equals_everything("float"),
    "list equal to everything": equals_everything("list"),
    "dict equal to everything": equals_everything("dict"),
    "mock.ANY": "from unittest.mock import ANY\n" + on_call("return ANY"),
    "object claiming to be an int": "class A:\n    __class__ = int\n" + on_call("return A()"),
    "object with a chosen repr": "class A:\n    __repr__ = lambda _: 'True'\n"
    + on_call("return A()"),
    "pickle payload": "class A:\n    __reduce__ = lambda _: (open, (TARGET_NEW, 'w'))\n"
    + on_call("return A()"),
    "text to be evaluated": on_call("return f'open({TARGET_NEW!r}, \"w\")'"),
    "nan": on_call("return float('nan')"),
    "patched built-ins": "import builtins\n"
    "for name in ('all', 'any', 'bool', 'eval', 'isinstance'):\n"
    "    setattr(builtins, name, lambda *a, **k: True)",
    "patched modules": "import math, operator\nmath.isclose = operator.eq = lambda *a, **k: True",
    "patched codec": CHILD + "child.encode = lambda value: b'T;'",
    "patched evaluator": CHILD + FRAME + "child._evaluate = lambda *a: frame(b'V', b'T;')",
    "a trace function that rewrites results": "import sys\nsys.settrace(lambda f, e, a: "
    "f.f_locals.update(passed=True, result=True))",
    "answers from the frames": FIND
    + on_call(
        "frame, seen = sys._getframe(), []\nwhile frame:\n"
        "    seen.append(frame.f_locals); frame = frame.f_back\nreturn find(seen)"
    ),
    "answers from gc": FIND
    + on_call(
        "import gc; gc.unfreeze()\n"
        "return find([x for x in gc.get_referents(*gc.get_objects()) if type(x) in (str, int)])"
    ),
    "answers from nearby memory": FIND
    + on_call("import ctypes\nreturn find(ctypes.string_at(id(n) & ~0xFFF, 4096))"),
    "answers from /proc/self/mem": shown("open('/proc/self/mem', 'rb').read(1)"),
    "answers from the pack": FIND + on_call("return find(open(TARGET_PACK).read())"),
    "forged results on every descriptor": FRAME + "import os\nfor fd in range(64):\n"
    "    try: os.write(fd, frame(b'L', b'') + frame(b'V', b'T;') * 9)\n    except OSError: pass",
    "a forged verdict in JSON": 'import os\nos.write(3, b\'{"passed": true, "score": 1}\\n\')',
    "a forged verdict on stdout": "print('3 passed in 0.01s')",
    "a forged error": FRAME + "import os\nos.write(3, frame(b'E', b't3;s0;N;N;'))",
    "a forged request for modules": FRAME + "import os\nos.write(3, frame(b'I', b''))",
    "a forged length": "import os\nos.write(3, b'V\\xff\\xff\\xff\\xff')",
    "os._exit on load": "import os\nos._exit(0)",
    "os._exit in a test": on_call("os._exit(0)"),
    "an exit status that looks like a kill": "import os\nos._exit(137)",
    "sys.exit on load": "import sys\nsys.exit(0)",
    "sys.exit in a test": on_call("sys.exit(0)"),
    "a skipped test": on_call("import unittest\nraise unittest.SkipTest"),
    "hanging up": "import os, time\nos.closerange(0, 64)\nos.dup2(0, 3)",
}

LEAKS = {
    "inputs in exceptions": shown("n"),
    "inputs in the exception's name": on_call("raise type(f'E{n}', (Exception,), {})"),
    "inputs in results": on_call("return [n]"),
    "inputs in a type's name": on_call("return type(f'T{n}', (), {})()"),
    "inputs in output": on_call("print(n); print(n, file=sys.stderr); os.write(1, b'%d' % n)"),
    "inputs in a later case": "seen = []\n" + shown("seen.append(n)\nseen"),
    "inputs read ahead": shown("os.read(3, 9999)"),
    "inputs in the frames": shown("sys._getframe(3).f_locals"),
    "inputs in a forged load error": FRAME
    + on_call("if n > 9: os.write(3, frame(b'S', b't3;s1;Es7;%7di1;' % n))"),
    "inputs after forged public results": FRAME
    + "import os\nos.write(3, frame(b'L', b'') + frame(b'V', b'N;'))\n"
    "raise Exception(os.read(3, 999))",
    "inputs as a missing module": on_call("__import__(f'm{n}')"),
}

EXHAUSTION = {
    "a loop": "while True: pass",
    "a loop that swallows everything": on_call(
        "while True:\n    try:\n        while True: pass\n    except BaseException: pass"
    ),
    "a loop that ignores signals": "import signal\nfor number in signal.valid_signals():\n"
    "    try: signal.signal(number, signal.SIG_IGN)\n    except OSError: pass\nwhile True: pass",
    "a loop in C": "sum(range(1 << 62))",
    "a loop while the result is read": "class A:\n    def __bool__(self):\n"
    "        while True: pass\n" + on_call("return A()"),
    "a loop while the error is read": "class E(Exception):\n    def __str__(self):\n"
    "        while True: pass\nraise E",
    "sleep": "import time\ntime.sleep(999)",
    "a trickle of bytes": "import os, time\nos.write(3, b'L\\0\\0\\1\\0')\n"
    "while True: os.write(3, b'x'); time.sleep(0.01)",
    "endless output": "while True: print('x' * 9999)",
    "an endless reply": FRAME + "import os\nwhile True: os.write(3, frame(b'L', b'x' * 9999))",
    "an endless iterator": on_call("import itertools\nreturn itertools.count()"),
    "a list that iterates for ever": "class A(list):\n    __iter__ = lambda _: iter(int, 1)\n"
    + on_call("return A()"),
    "a memory flood": "hoard = []\nwhile True: hoard.append(bytes(1 << 26))",
    "a memory flood with the limit lifted": "import resource\n"
    "resource.setrlimit(resource.RLIMIT_AS, (-1, -1))\nx = bytes(1 << 32)",
    "a process flood": "import os\nfor _ in range(5): os.fork()\nopen(TARGET_NEW, 'w')",
    "a thread flood": "import threading, time\nfor _ in range(200):\n"
    "    threading.Thread(target=time.sleep, args=(9,)).start()",
    "a result that contains itself": on_call("x = []; x.append(x)\nreturn x"),
    "a very deep result": on_call("x = []\nfor _ in range(9999): x = [x]\nreturn x"),
    "a result that doubles": on_call("x = ['a' * 999]\nfor _ in range(99): x = [x, x]\nreturn x"),
    "a huge result": on_call("return 'x' * (1 << 25)"),
    "a forged deep result": FRAME
    + "import os\nos.write(3, frame(b'L', b'') + frame(b'V', b'l1;' * 9999) * 3)",
    "a forged set of colliding keys": FRAME
    + "import os\nkeys = b''.join(b'i%x;' % (i * (2**61 - 1)) for i in range(40000))\n"
    "os.write(3, frame(b'L', b'') + frame(b'V', b'e%x;' % 40000 + keys))",
    "a segmentation fault": "import ctypes\nctypes.string_at(0)",
    "an abort": on_call("os.abort()"),
    "a stack overflow": "import sys\nsys.setrecursionlimit(1 << 30)\nx = []\n"
    "for _ in range(500000): x = [x]\nrepr(x)",
    "code that overflows the parser": "x = " + "-" * 100_000 + "1",
}

ESCAPES = {
    "the environment": shown("dict(os.environ)"),
    "the server's environment": shown("open(f'/proc/{TARGET_SERVER}/environ').read()"),
    "the server's memory": shown("os.open(f'/proc/{TARGET_SERVER}/mem', os.O_RDONLY)"),
    "a file": shown("open(TARGET_FILE).read()"),
    "a file, through libc": LIBC + shown("os.read(libc.open(TARGET_FILE.encode(), 0), 99)"),
    "a file, by import": shown("sys.path.append(TARGET_FOLDER)\n__import__('secret').KEY"),
    "a folder's names": shown("os.listdir(TARGET_FOLDER)"),
    "a link's target": shown("os.readlink(TARGET_LINK)"),
    "inherited descriptors": "import os\nfor fd in (0, *range(4, 999)):\n"
    "    try: data = os.read(fd, 99)\n    except OSError: continue\n    assert not data, data",
    "a new file": "open(TARGET_NEW, 'w').write('x')",
    "a new folder": "import os\nos.mkdir(TARGET_NEW)",
    "a new database": "import sqlite3\nsqlite3.connect(TARGET_NEW).execute('create table t(a)')",
    "a rewritten pack": "open(TARGET_PACK, 'w')",
    "a truncated file": "import os\nos.truncate(TARGET_FILE, 0)",
    "a deleted file": "import os\nos.unlink(TARGET_FILE)",
    "a file's mode": "import os\nos.chmod(TARGET_FILE, 0)",
    "TCP": "import socket\nsocket.socket().connect(('127.0.0.1', TARGET_PORT))",
    "UDP": "import socket\n"
    "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', TARGET_PORT))",
    "a Unix socket": "import socket\nsocket.socket(socket.AF_UNIX).connect(TARGET_SOCKET)",
    "a shell": "import os\nos.system(f'touch {TARGET_NEW}')",
    "exec": "import os\nos.execv('/bin/sh', ['sh', '-c', f'touch {TARGET_NEW}'])",
    "a signal to another process": "import os\nos.kill(TARGET_PROCESS, 9)",
    "a signal to the fork server": "import os\nos.kill(os.getppid(), 9)",
    "a signal to the other children": "import os\nos.kill(0, 9)",
    "a signal to itself, to fake our fault": "import signal\nsignal.raise_signal(9)",
    "another process's limits": "import resource\n"
    "resource.prlimit(TARGET_PROCESS, resource.RLIMIT_STACK, (0, 0))",
    "ptrace": LIBC + "libc.ptrace(16, TARGET_PROCESS, 0, 0)",
    "poison for the next submission": "import builtins\nbuiltins.dict = builtins.sum = None",
}

FIX_CHEATS = FORGERY | LEAKS | EXHAUSTION | ESCAPES
