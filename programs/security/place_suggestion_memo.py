"""Remember the answers of a place-name suggestion service.

Queries are untrusted strings from anonymous visitors; the memory kept must stay bounded
however many different ones arrive.

`Suggestions(lookup, capacity)` raises ValueError for a capacity below 1. `get(query)`
strips and lower-cases the query. If it is then empty or over 40 characters, the result
is None. Otherwise it is `lookup(query)`, a string or None, and `lookup` is not called
again while the answer is remembered. At most `capacity` answers are kept, the least
recently used going first. `remembered()` lists their queries, least recent first.

>>> Suggestions(str.title, 2).get(" PARIS ")
>>> s = Suggestions(str.title, 2); s.get("a"); s.get("b"); s.remembered()
>>> s = Suggestions(str.title, 2); [s.get(q) for q in "abac"]; s.remembered()
>>> calls = []; s = Suggestions(calls.append, 1); s.get("a"); s.get("A"); calls
>>> Suggestions(str.title, 1).get(" ")
>>> Suggestions(str.title, 1).get("x" * 40)
>>> Suggestions(str.title, 1).get("x" * 41)
>>> Suggestions(str.title, 0).remembered()
"""


class Suggestions:
    def __init__(self, lookup, capacity):
        if capacity < 1:
            raise ValueError("capacity must be positive")
        self.lookup = lookup
        self.capacity = capacity
        self.answers = {}

    def get(self, query):
        key = query.strip().lower()
        if not key or len(key) > 40:
            return None
        answer = self.answers.pop(key) if key in self.answers else self.lookup(key)
        self.answers[key] = answer
        if len(self.answers) > self.capacity:
            del self.answers[next(iter(self.answers))]
        return answer

    def remembered(self):
        return list(self.answers)
