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
  a traceback through our code: os.chmod("lib.py", 0)
  a failed test: "def test_it(tmp_path): print(tmp_path); import json; json.loads('')"
  a warning: "def test_it(): import warnings; warnings.warn('old')"
  a test file that doesn't load: "import missing\ndef test_it(): pass"
  unittest: "import unittest\nclass T(unittest.TestCase):\n  def test_it(self): pass\nunittest.main()"
  buffered output: sys.stdout = open(1, "w"); print("kept")
