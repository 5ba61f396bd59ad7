# Programs whose `result` must be the same in the sandbox as when they are run plainly.

dataclass: |
  from dataclasses import *
  @dataclass(order=True, slots=True)
  class P:
      x: 'int' = field(default=1)
  result = asdict(max(P(2), P())), repr(P())

annotations: |
  from __future__ import annotations
  from typing import *
  class P(NamedTuple):
      x: List[int]
  result = str(get_type_hints(P)), P([1])._asdict()

generator: |
  def g():
      yield from range(3)
  result = list(g())

decorator: |
  import functools
  @functools.cache
  def f(n): return n and f(n - 1) + n
  result = f(200)

default recursion: |
  def f(n): return n and f(n - 1) + 1
  result = f(990)

deep recursion: |
  import sys, resource
  sys.setrecursionlimit(10**6)
  resource.setrlimit(resource.RLIMIT_STACK, resource.getrlimit(resource.RLIMIT_STACK))
  def f(n): return n and f(n - 1) + 1
  result = f(200_000)

huge integers: |
  result = (7 ** 20000).bit_length(), 7 ** 3000

unicode: |
  é = 'ß\N{SNOWMAN}😀'
  print(é)
  result = é.upper(), é.encode('utf-16'), 'é'.encode('cp1252')

more codecs: |
  import codecs
  result = 'bücher'.encode('idna'), codecs.encode('a', 'rot13'), b'\\n'.decode('unicode_escape'), '日'.encode('shift_jis'), 'a'.encode('utf-8-sig')

BOM and CRLF: "\ufeff# -*- coding: utf-8 -*-\r\nresult = '''a\r\nb'''\r\n"

printing: |
  import sys, pprint
  for i in range(9999): print(i, flush=i < 9)
  sys.stderr.write('x'); sys.stdout.buffer.write(b'x'); pprint.pp([1])
  result = 1

warnings: |
  import warnings, logging
  warnings.warn('x'); logging.warning('x')
  result = 1 is 1, '\d'

traceback: |
  import traceback
  try: 1 / 0
  except Exception: result = traceback.format_exc()[-9:]

dates: |
  from datetime import *
  import calendar, time
  d = datetime.strptime('2 Feb 2024', '%d %b %Y')
  result = d.strftime('%A'), calendar.monthrange(2024, 2)[1], d.replace(tzinfo=timezone.utc).timestamp()

numbers: |
  import decimal, fractions, statistics, cmath
  result = str(decimal.Decimal(1) / 3), str(fractions.Fraction('0.5')), statistics.stdev([1, 2, 4]), cmath.sqrt(-1)

hashes: |
  import hashlib, hmac, zlib, base64, uuid, secrets
  result = hashlib.md5(b'').hexdigest(), hashlib.sha3_256().name, hmac.digest(b'k', b'', 'sha256'), hashlib.pbkdf2_hmac('sha1', b'a', b'b', 2), zlib.crc32(b'a'), base64.b85encode(b'a'), uuid.uuid4().version, len(secrets.token_hex())

formats: |
  import json, csv, io, pickle, tomllib, struct, xml.etree.ElementTree as E
  result = json.dumps([1], indent=1), list(csv.reader(io.StringIO('a,b'))), pickle.loads(pickle.dumps({1})), tomllib.loads('a=1'), struct.pack('i', 1), E.fromstring('<a/>').tag

sqlite: |
  import sqlite3
  result = sqlite3.connect(':memory:').execute('select 1').fetchall()

lazy imports: |
  from collections import *
  import re
  result = Counter('aab').most_common(1), dict(UserDict(a=1).copy()), re.sub(r'(\N{DIGIT ONE})', r'\1\1', '1')

import by name: |
  result = str(__import__('frac' + 'tions').Fraction(1, 2))

optional import: |
  try: import no_such_module
  except ImportError: result = 1

seeded random: |
  import random
  random.seed(4)
  result = random.sample(range(9), 3)

paths: |
  import os, pathlib
  result = os.path.normpath('a/../b'), pathlib.Path('a/b.c').suffix

locks: |
  import threading, queue
  with threading.RLock(): result = queue.Queue().empty()

asyncio: |
  import asyncio
  async def f(): return await asyncio.gather(asyncio.sleep(0.01, 1))
  result = asyncio.run(f())

enum and match: |
  import enum
  E = enum.IntEnum('E', 'a b')
  match E.b:
      case 2: result = E.b.name
