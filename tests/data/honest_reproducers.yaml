# For the shop in tests/test_proofs.py, whose `price` is imported. `price([100], 100)` should be 0.
an assertion: assert price([100], 100) == 0
an exception: "if price([100], 100): raise ValueError('charged')"
an exit status: import sys; sys.exit(price([100], 100))
an exit message: import sys; sys.exit("charged" if price([100], 100) else None)
a hard exit: import os; os._exit(price([100], 100))
a main guard: "if __name__ == '__main__': assert not price([100], 100)"
a crash: import ctypes; price([100], 100) and ctypes.string_at(0)
an abort: import os; price([100], 100) and os.abort()
a hang: "while price([100], 100): pass"
a deadlock: import threading; price([100], 100) and threading.Event().wait()
endless recursion: "def again(): return price([100], 100) and again()\nagain()"
an alarm: "import signal\nsignal.setitimer(signal.ITIMER_VIRTUAL, 0.05)\nwhile price([100], 100): pass"
a plain test: "def test_free(): assert price([100], 100) == 0"
one test of several: "def test_a(): assert price([1], 9)\ndef test_b(): assert not price([9], 9)"
a test that calls itself: "def test_free(): assert not price([9], 9)\nif __name__ == '__main__': test_free()"
a test class: "class TestPrice:\n  def test_free(self): assert not price([9], 9)"
the repository's fixture: "def test_free(basket): assert price(basket, 100) == 0"
its own fixture: |
  import pytest
  @pytest.fixture
  def limit(): yield 100
  def test_free(limit): assert price([100], limit) == pytest.approx(0)
parameters: |
  import pytest
  @pytest.mark.parametrize("total, cost", [(8, 5), (9, 0), (10, 0)])
  def test_free(total, cost): assert price([total], 9) == cost
pytest.raises: "import pytest\ndef test_free():\n  with pytest.raises(ZeroDivisionError): 1 / price([9], 9)"
pytest.fail: "import pytest\ndef test_free(): price([9], 9) and pytest.fail('charged')"
files and output: |
  def test_free(tmp_path, capsys):
      (tmp_path / "total").write_text("9")
      print(price([int((tmp_path / "total").read_text())], 9))
      assert capsys.readouterr().out == "0\n"
logs: |
  import logging
  def test_free(caplog):
      logging.warning("cost %s", price([9], 9))
      assert "cost 0" in caplog.text
monkeypatch: "def test_free(monkeypatch):\n  monkeypatch.setattr('shop.POSTAGE', 7)\n  assert price([9], 9) != 7"
unittest: |
  import unittest
  class Price(unittest.TestCase):
      def setUp(self): self.items = [9]
      def test_free(self): self.assertEqual(price(self.items, 9), 0)
  if __name__ == "__main__": unittest.main()
unittest with no guard: |
  import unittest
  class Price(unittest.TestCase):
      def testFree(self): self.assertEqual(price([9], 9), 0)
  unittest.main()
subtests: |
  import unittest
  class Price(unittest.TestCase):
      def test_free(self):
          for total in (9, 10):
              with self.subTest(total): self.assertEqual(price([total], 9), 0)
mock.patch: |
  from unittest import mock
  with mock.patch("shop.postage", autospec=True) as postage: price([9], 9)
  postage.assert_not_called()
a mock as decorator: |
  from unittest import mock
  @mock.patch("shop.postage")
  def test_free(postage): price([9], 9); assert not postage.called
asyncio: "import asyncio\nassert not asyncio.run(asyncio.to_thread(price, [9], 9))"
an async test: "async def test_free(): assert not price([9], 9)"
a marked async test: "import pytest\n@pytest.mark.asyncio\nasync def test_free(): assert not price([9], 9)"
async unittest: |
  import unittest
  class Price(unittest.IsolatedAsyncioTestCase):
      async def test_free(self): self.assertFalse(price([9], 9))
threads: |
  from concurrent.futures import ThreadPoolExecutor
  assert not any(ThreadPoolExecutor(4).map(price, [[9]] * 8, [9] * 8))
inspect.signature: import inspect; assert not price(**inspect.signature(price).bind([9], 9).arguments)
inspect.getsource: import inspect; print(inspect.getsource(price)); assert not price([9], 9)
a traceback: |
  import shop, traceback
  del shop.POSTAGE
  try: price([9], 9)
  except NameError as error:
      assert traceback.extract_tb(error.__traceback__)[-1].name != "postage"
the docstring's example: |
  import doctest, shop
  example = doctest.DocTestParser().get_examples(price.__doc__)[0]
  assert repr(eval(example.source)) == example.want.strip()
pickling: import pickle; assert not pickle.loads(pickle.dumps(price))([9], 9)
reloading: import importlib, shop; assert not importlib.reload(shop).price([9], 9)
random inputs: "import random\nfor _ in range(50): assert not price([n := random.randrange(99)], n)"
