"""Restart crashed workers, within limits.

`Supervisor(workers, strategy="one", limit=2, period=60)` copies a list of running
workers in start order. `exited(name, code, now)` returns the workers to restart, in
start order: just that one under strategy "one", it and those after it under "rest", or
everyone under "all". Any other strategy raises ValueError on construction. A name that
is not running raises KeyError.

Exit code 0 retires the worker for good and restarts nothing. Any other code is a crash.
If that makes more than `limit` crashes, over all workers, that are less than `period`
seconds old, the supervisor gives up: every worker is retired and nothing is restarted.
`running()` lists the workers not retired. Returned lists are copies.

>>> Supervisor(["db", "api", "ui"]).exited("api", 1, 0)
>>> Supervisor(["db", "api", "ui"], "rest").exited("api", 1, 0)
>>> s = Supervisor(["a", "b"]); [s.exited("a", 1, t) for t in (0, 10, 59)], s.running()
>>> s = Supervisor(["a", "b"]); [s.exited("a", 1, t) for t in (0, 10, 60)], s.running()
>>> w = ["a", "b", "c"]; s = Supervisor(w, "all"); s.exited("b", 0, 0), s.running(), w
>>> s = Supervisor(["a", "b"], "all"); s.exited("b", -9, 0).pop(), s.running()
>>> s = Supervisor(["a", "b"], "one", 1, 5); s.exited("a", 1, 0), s.exited("b", 2, 4)
>>> s = Supervisor(["a"]); s.running().clear(); s.running()
>>> s = Supervisor(["a"]); s.exited("a", 0, 0); s.exited("a", 1, 1)
>>> Supervisor(["a"], "some").running()
"""


class Supervisor:
    def __init__(self, workers, strategy="one", limit=2, period=60):
        if strategy not in ("one", "rest", "all"):
            raise ValueError(f"unknown strategy {strategy!r}")
        self._workers = list(workers)
        self._strategy = strategy
        self._limit = limit
        self._period = period
        self._crashes = []

    def exited(self, name, code, now):
        if name not in self._workers:
            raise KeyError(name)
        if code == 0:
            self._workers.remove(name)
            return []
        self._crashes = [time for time in self._crashes if now - time < self._period]
        self._crashes.append(now)
        if len(self._crashes) > self._limit:
            self._workers.clear()
            return []
        return self._affected(name)

    def _affected(self, name):
        if self._strategy == "one":
            return [name]
        if self._strategy == "rest":
            return self._workers[self._workers.index(name) :]
        return self.running()

    def running(self):
        return list(self._workers)
