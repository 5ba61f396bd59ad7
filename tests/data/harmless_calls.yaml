# Each sets `result`, or only has to run. `io`, `os` and `sys` are imported.
executors: from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
unused imports: import multiprocessing.pool, pdb, smtplib, urllib.request, zoneinfo
huge integers: import math; result = math.factorial(8000) // math.factorial(4000) ** 2 % 9973
unparse: import ast; result = ast.unparse(ast.parse("x = 1 + 2"))
build settings: import sysconfig; result = sysconfig.get_config_var("SIZEOF_LONG")
reconfigured streams: |
  sys.stdout.reconfigure(encoding="utf-8", line_buffering=True)
  sys.stdin.reconfigure(encoding="latin-1")
  print("é")
rewrapped output: sys.stdout = io.TextIOWrapper(sys.stdout.buffer, encoding="utf-16"); print(1)
reopened output: sys.stdout = os.fdopen(sys.stdout.fileno(), "w", 1); print(1)
input by descriptor: |
  with open(0) as lines:
      result = lines.read()
the null device: |
  import contextlib, pathlib
  with open(os.devnull, "w") as null, contextlib.redirect_stdout(null):
      print(1)
  print(2, flush=True)
  result = pathlib.Path(os.devnull).read_bytes()
a missing path: |
  from pathlib import Path
  path = Path("/srv/missing/../a")
  result = path.exists(), path.is_file(), path.is_dir(), path.is_symlink(), str(path.resolve())
a search: |
  import glob, pathlib, shutil
  result = glob.glob("/srv/a/*"), list(pathlib.Path("/srv/a").rglob("*")), shutil.which("no-such")
a missing file: |
  import pathlib
  result = []
  for read in (open, os.path.getsize, lambda name: pathlib.Path(name).read_text()):
      try:
          read("/srv/a/settings.json")
      except FileNotFoundError as error:
          result.append((error.errno, error.filename))
a mocked open: |
  from unittest import mock
  with mock.patch("builtins.open", mock.mock_open(read_data="text")):
      result = open("a").read()
the system: import platform; result = platform.system(), platform.machine(), os.uname().sysname
the surroundings: |
  import getpass, pathlib, shutil, socket, tempfile
  found = pathlib.Path.home(), getpass.getuser(), tempfile.gettempdir(), socket.gethostname()
  result = all((*found, os.cpu_count() or 1, shutil.get_terminal_size()))
