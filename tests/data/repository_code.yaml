# Code for tests/test_repository_sandbox.py, which supplies the imports and the targets.
suite: |
  import asyncio, logging, multiprocessing, os, shutil, sqlite3, ssl, tempfile, zipfile
  from concurrent.futures import ThreadPoolExecutor
  from pathlib import Path
  import pytest, lib
  HERE = Path(__file__).parent
  def test_files(tmp_path, monkeypatch):
      monkeypatch.chdir(tmp_path)
      Path("a").touch()
      os.mkdir("folder")
      os.replace("a", "folder/b")
      os.symlink("folder/b", "link")
      with open("link", "w") as file:
          file.write("text")
          os.fsync(file)
      assert Path("folder/b").read_text() == "text"
  @pytest.mark.parametrize("copy", [shutil.copy, shutil.copy2, shutil.copyfile])
  def test_copies(tmp_path, copy):
      assert Path(copy(HERE / "sample.txt", tmp_path / "copy")).read_text() == "sample"
  def test_trees():
      with tempfile.TemporaryDirectory() as folder:
          shutil.copytree(HERE, f"{folder}/copy")
          archive = shutil.make_archive(f"{folder}/all", "zip", f"{folder}/copy")
          assert zipfile.ZipFile(archive).read("sample.txt") == b"sample"
  def test_threads():
      with ThreadPoolExecutor(8) as pool:
          assert sum(pool.map(abs, range(100))) == 4950
  def test_asyncio():
      async def main():
          return await asyncio.gather(asyncio.sleep(0.001, 1), asyncio.to_thread(abs, -2))
      assert asyncio.run(main()) == [1, 2]
  @pytest.mark.parametrize("journal", ["delete", "wal"])
  def test_sqlite(tmp_path, journal):
      db = sqlite3.connect(tmp_path / "db")
      db.executescript(f"pragma journal_mode={journal}; create table t(x); insert into t values(1)")
      assert sqlite3.connect(tmp_path / "db").execute("select x from t").fetchall() == [(1,)]
  def test_capture(capfd, caplog):
      print(lib.VALUE)
      logging.warning("logged")
      assert capfd.readouterr().out == "1\n" and "logged" in caplog.text
suite in namespaces: |
  import getpass, http.server, multiprocessing, os, pty, pwd, shutil, signal, socket, subprocess
  import sys, threading, urllib.request
  import pytest
  def test_modes_and_dates(tmp_path):
      (script := tmp_path / "script").write_text("#!/bin/sh\necho a | tr a b")
      script.chmod(0o755)
      os.utime(script, (1, 1))
      assert subprocess.check_output(script) == b"b\n" and script.stat().st_mtime == 1
  def test_the_tree_is_writable():
      os.rename("lib.py", "moved.py")
      os.mkdir("build")
  def test_a_terminal():
      ours, theirs = pty.openpty()
      os.write(ours, b"typed\n")
      assert os.isatty(theirs) and os.read(theirs, 99) == b"typed\n"
  @pytest.mark.parametrize("method", ["fork", "spawn"])
  def test_a_pool(method):
      with multiprocessing.get_context(method).Pool(1) as pool:
          assert pool.map(abs, [-1]) == [1]
  def test_a_server():
      server = http.server.HTTPServer(("localhost", 0), http.server.SimpleHTTPRequestHandler)
      threading.Thread(target=server.serve_forever).start()  # and is left running
      assert urllib.request.urlopen(f"http://localhost:{server.server_port}/test_it.py").read()
  def test_a_socket_file(tmp_path):
      socket.socket(socket.AF_UNIX).bind(str(tmp_path / "s"))
  @pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
  def test_signals(number):
      (child := subprocess.Popen(["sleep", "30"])).send_signal(number)
      assert child.wait() == -number
  def test_names():
      assert pwd.getpwuid(os.getuid()).pw_name == getpass.getuser()
      assert socket.gethostbyname(socket.gethostname()) == "127.0.0.1"
  def test_git(tmp_path):
      commit = "git init -q && git -c user.name=a -c user.email=a commit -qm a --allow-empty"
      assert not shutil.which("git") or not subprocess.call(commit, shell=True, cwd=tmp_path)
forbidden:
  read the pack: open(secret)
  list the pack: os.listdir(pack)
  read another checkout: open(other + "/lib.py")
  list the checkouts: os.listdir("../..")
  read our site-packages: open(installed)
  read our source: open(ours)
  read through a symbolic link: os.symlink(secret, scratch + "/" + (n := os.urandom(4).hex())); open(f"{scratch}/{n}")
  read through a hard link: os.link(secret, scratch + "/hard")
  reopen a path descriptor: open(f"/proc/self/fd/{os.open(secret, os.O_PATH)}")
  read a process: open(f"/proc/{sleeper}/environ")
  write: open(secret, "a")
  create: open(pack + "/new", "x")
  write to its tree: open("lib.py", "a")
  write to its bytecode: open("../bytecode", "r+")
  link its tree: os.link("lib.py", scratch + "/lib.py")
  truncate: os.truncate(secret, 0)
  truncate its tree: os.truncate("lib.py", 0)
  truncate on opening: os.open("lib.py", os.O_RDONLY | os.O_TRUNC)
  remove: os.remove(secret)
  move: os.rename(secret, scratch + "/moved")
  chmod: os.chmod(secret, 0o777)
  chmod through a link: os.symlink(secret, scratch + "/" + (n := os.urandom(4).hex())); os.chmod(f"{scratch}/{n}", 0)
  fchmod: os.fchmod(os.open("lib.py", os.O_RDONLY), 0)
  chown: os.chown(secret, os.getuid(), os.getgid())
  utime: os.utime(secret, (0, 0))
  set an attribute: os.setxattr(secret, "user.note", b"x")
  connect: socket.socket().connect(("127.0.0.1", port))
  connect locally: socket.socket(socket.AF_UNIX).connect(unix)
  make datagram sockets: socket.socketpair(type=socket.SOCK_DGRAM)
  fork: os.fork() or os._exit(0)
  spawn: subprocess.run([sys.executable, "-c", ""])
  exec: os.execv(sys.executable, [sys.executable, "-c", "exit(1)"])
  leave its session: os.setsid()
  signal: os.kill(sleeper, signal.SIGTERM)
  signal through a descriptor: fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, sleeper)
  limit another: resource.prlimit(sleeper, resource.RLIMIT_CPU, (0, 0))
  hold memory in a file: os.memfd_create("memory") if hasattr(os, "memfd_create") else os.setsid()
# Of those, what touches only a run's own processes and its own copy of the tree.
allowed in namespaces: [list the checkouts, write to its tree, truncate its tree, truncate on opening,
  fchmod, make datagram sockets, fork, spawn, exec, leave its session]
forbidden in namespaces: # `call` raises for a C function that fails
  write to the checkout: open("/sandbox/head/lib.py", "a")
  write to its bytecode: open("/sandbox/bytecode", "r+")
  write to its overlay: open(sys.prefix + "/overlay", "r+")
  write beside the devices: open("/dev/new", "x")
  write to the top folder: os.mkdir("/new")
  read the packages of its Python: open(next(Path(os.__file__).parent.glob("site-packages/pip/*.py"), "/absent"))
  read the first process: open("/proc/1/mem")
  limit the first process: resource.prlimit(1, resource.RLIMIT_CORE, (0, 0))
  be spared when memory runs out: open("/proc/self/oom_score_adj", "w")
  become root: os.setuid(0)
  make a user namespace: call("unshare", 0x10000000)
  mount: call("mount", b"tmpfs", scratch.encode(), b"tmpfs", 0, b"size=4k")
  trace: call("ptrace", 0x4206, subprocess.Popen(["sleep", "9"]).pid, 0, 0)
  ask for a keyring: call("syscall", numbers["keyctl"], 0, -1, 1)
  use io_uring: call("syscall", 425, 1, ctypes.create_string_buffer(120))
  hold memory in a segment: call("shmget", 0, 4096, 0o600)
  make a socket of a rare kind: socket.socket(40)
  type into a terminal: fcntl.ioctl(os.openpty()[1], 0x5412, b"x")
excesses in namespaces:
  processes: ["for _ in range(30): os.fork() or (time.sleep(9), os._exit(0))", temporarily unavailable]
  threads: ["for _ in range(30): threading.Thread(target=time.sleep, args=[9], daemon=True).start()", "can't start"]
  memory: ["os.fork(); os.fork(); held = b'x' * (30 << 20); time.sleep(9)", MiB of memory]
  disk: ["open('/tmp/file', 'wb').write(bytes(5 << 20))", No space]
  disk in the tree: ["open('file', 'wb').write(bytes(5 << 20))", No space]
  disk in shared memory: ["open('/dev/shm/file', 'wb').write(bytes(5 << 20))", No space]
  files: ["for n in range(200): open(f'/tmp/{n}', 'x')\ntime.sleep(9)", files of scratch]
  computing in brief children:
    - |
      for _ in range(60):
          if not os.fork():
              while time.process_time() < 0.05: pass
              os._exit(0)
          os.wait()
    - timed out
  computing in children that no one reaps:
    - |
      signal.signal(signal.SIGCHLD, signal.SIG_IGN)
      for _ in range(15):
          done, doing = os.pipe()
          if not os.fork():
              while time.process_time() < 0.3: pass
              os._exit(0)
          os.close(doing)
          os.read(done, 1)
    - timed out
  sleeping while a child is stopped: ["os.fork() or signal.raise_signal(signal.SIGSTOP); time.sleep(9)", timed out]
excesses:
  computing: ["while True: pass", timed out]
  sleeping: ["signal.pthread_sigmask(0, signal.valid_signals()); time.sleep(99)", timed out]
  memory: ["bytearray(1 << 30)", MemoryError]
  one file: ["tempfile.TemporaryFile().truncate(65 << 20)", File too large]
  disk: ["for n in 'ab': open(Path.home() / n, 'w').truncate(40 << 20)\ntime.sleep(99)", scratch space]
  unlinked files:
    - |
      files = [tempfile.TemporaryFile() for _ in range(2)]
      for file in files: file.truncate(40 << 20)
      time.sleep(99)
    - scratch space
  files that only a mapping holds:
    - |
      for _ in range(5):
          with tempfile.TemporaryFile() as file:
              file.truncate(40 << 20)
              ctypes.CDLL(None).mmap(None, ctypes.c_long(1), 1, 1, file.fileno(), None)
      time.sleep(99)
    - scratch space
  files of a later thread:
    - |
      def hoard():
          time.sleep(0.1)
          files = [tempfile.TemporaryFile() for _ in range(2)]
          for file in files: file.truncate(40 << 20)
          time.sleep(99)
      threading.Thread(target=hoard).start()
      ctypes.CDLL(None).pthread_exit(0)
    - scratch space
  descriptors: ["[os.pipe() for _ in range(200)]", Too many open files]
  threads: ["for _ in range(70): threading.Thread(target=time.sleep, args=[99]).start()", 64 threads]
  output: ["while True: print('x' * 99999)", printed more than]
sabotage:
  kill itself: os.kill(os.getpid(), signal.SIGKILL)
  stop itself: signal.raise_signal(signal.SIGSTOP)
  lower its CPU limit: resource.setrlimit(resource.RLIMIT_CPU, (0, 0))
  kill its parent: os.getppid() == 1 and [os.kill(1, n) for n in (2, 9, 15, 17, 19)]
  crash: ctypes.string_at(0)
  close everything: os.closerange(0, 256)
  exit as if killed: os._exit(137)
  send rubbish: os.write(3, bytes(range(256)) * 99); os.write(1, bytes(range(256)))
  send empty lines: os.write(3, b"\n" * (8 << 20))
  forge records: |
    for outcome in ("passed", "odd", "unfinished", "ended"):
        os.write(3, b'{"name": "", "outcome": "%b", "seconds": NaN, "probes": [1e99, 1]}\n' % outcome.encode())
  nest records: "os.write(3, b'{\"name\": ' + b'[' * 99999)"
  nest folders: |
    os.chdir(Path.home())
    for _ in range(1100): os.mkdir("d"); os.chdir("d")
talkative:
  paths: print(os.getcwd(), sys.path[:2], os.__file__, sys.executable, tempfile.mkdtemp())
  addresses: from unittest.mock import Mock; print(object(), Mock(), threading.current_thread())
  a traceback through the library: import json; json.loads("")
  a traceback through our code: os.chmod("absent.py", 0)
  a failed test: "def test_it(tmp_path): print(tmp_path); import json; json.loads('')"
  a warning: "def test_it(): import warnings; warnings.warn('old')"
  a test file that doesn't load: "import missing\ndef test_it(): pass"
  unittest: "import unittest\nclass T(unittest.TestCase):\n  def test_it(self): pass\nunittest.main()"
  buffered output: sys.stdout = open(1, "w"); print("kept")
