"""Account for image layers shared in a registry.

`images` maps each name to a list of layer ids, and `layers` maps each id to `(size,
uploaded)`. A layer repeated in one image counts once.

`reclaimable(name, images, layers)` sums the sizes of the layers that only this image
uses. An unknown image raises KeyError.

`collect(images, layers, now, target, grace=10)` picks layers to delete and returns
`(ids, bytes freed)`. Candidates are used by no image and were uploaded at least `grace`
seconds ago. They are taken largest first, ties by id, until at least `target` bytes are
freed or none is left. A negative target or grace raises ValueError; otherwise an image
using an id absent from `layers` raises LookupError. Arguments are left unchanged.

>>> reclaimable("a", {"a": ["x", "y"], "b": ["y"]}, {"x": (30, 0), "y": (50, 0)})
>>> collect({"a": ["x"]}, {"x": (30, 0), "y": (50, 0), "z": (70, 0)}, 20, 100)
>>> collect({}, {"x": (30, 0), "y": (50, 0), "z": (70, 0)}, 20, 70)
>>> collect({}, {"x": (30, 10), "y": (50, 11)}, 20, 500)
>>> collect({}, {"y": (5, 4), "x": (5, 4)}, 4, 1, 0)
>>> collect({}, {"x": (5, 0)}, 50, 0)
>>> reclaimable("a", {"a": ["x", "x", "y"]}, {"x": (3, 1), "y": (4, 2)})
>>> reclaimable("b", {"a": []}, {})
>>> collect({"a": ["x"]}, {}, 5, 1)
>>> collect({}, {}, 5, -1)
>>> collect({}, {}, 5, 1, -1)
"""

from collections import Counter


def _references(images):
    counts = Counter()
    for ids in images.values():
        counts.update(set(ids))
    return counts


def reclaimable(name, images, layers):
    counts = _references(images)
    return sum(layers[layer][0] for layer in set(images[name]) if counts[layer] == 1)


def collect(images, layers, now, target, grace=10):
    if target < 0:
        raise ValueError("target must not be negative")
    if grace < 0:
        raise ValueError("grace must not be negative")
    if any(layer not in layers for ids in images.values() for layer in ids):
        raise LookupError("an image refers to a missing layer")
    used = _references(images)
    candidates = [
        (layer, size)
        for layer, (size, uploaded) in layers.items()
        if layer not in used and now - uploaded >= grace
    ]
    deleted, freed = [], 0
    for layer, size in sorted(candidates, key=lambda item: (-item[1], item[0])):
        if freed >= target:
            break
        deleted.append(layer)
        freed += size
    return deleted, freed
