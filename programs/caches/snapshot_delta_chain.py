"""Store a dict's history as a base and deltas.

Values are integers; in a delta, None marks a deleted key. `diff(old, new)` gives the
delta with only the added, changed and deleted keys.

`restore(base, deltas, version)` gives a new dict: `base` with the first `version`
deltas applied in order. Deleting an absent key is harmless. A negative version raises
ValueError and one beyond the number of deltas IndexError.

`compact(base, deltas, keep)` returns `(base, deltas)` with all but the last `keep`
deltas folded into the base; with `keep` or fewer deltas nothing is folded. A negative
`keep` raises ValueError. The results are copies, and no function changes its arguments.

>>> diff({"a": 1, "b": 2, "c": 3}, {"a": 1, "b": 5, "d": 0})
>>> restore({"a": 1}, [{"b": 2}, {"a": None}, {"b": 9}], 2)
>>> compact({"a": 1}, [{"b": 2}, {"a": 4}, {"b": None}], 1)
>>> b = {"a": 1}; restore(b, [{"a": 0, "z": None}], 1), b
>>> b = {"a": 1}; restore(b, [{"a": 2}], 0).clear(); b
>>> restore({}, [{"a": 1}], 2)
>>> restore({}, [{"a": 1}], -1)
>>> compact({}, [{"a": 1}, {"b": 2}], 3), compact({}, [{"a": 1}], 0)
>>> d = [{"a": 1}]; compact({}, d, 1)[1][0].clear(); d
>>> compact({}, [], -1)
>>> diff({}, {}), diff({"a": 0}, {})
"""

State = dict[str, int]
Delta = dict[str, int | None]


def diff(old: State, new: State) -> Delta:
    delta: Delta = {key: value for key, value in new.items() if old.get(key) != value}
    for key in old:
        if key not in new:
            delta[key] = None
    return delta


def restore(base: State, deltas: list[Delta], version: int) -> State:
    if version < 0:
        raise ValueError("version must not be negative")
    if version > len(deltas):
        raise IndexError("no such version")
    state = dict(base)
    for delta in deltas[:version]:
        for key, value in delta.items():
            if value is None:
                state.pop(key, None)
            else:
                state[key] = value
    return state


def compact(base: State, deltas: list[Delta], keep: int) -> tuple[State, list[Delta]]:
    if keep < 0:
        raise ValueError("keep must not be negative")
    folded = max(0, len(deltas) - keep)
    return restore(base, deltas, folded), [dict(delta) for delta in deltas[folded:]]
