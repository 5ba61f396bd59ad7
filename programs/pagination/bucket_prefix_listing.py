"""List the keys of an object store as folders and files.

`list_page(keys, prefix="", after=None, max_keys=3)` considers keys starting with the
prefix. A key with a "/" somewhere after the prefix is rolled up into a folder: the key
up to and including the first such "/". The others are files. Distinct folders and files
form one sorted sequence, of which the page holds the first `max_keys` that sort
strictly after `after`, if given. It returns `files`, `folders` and `next`, the page's
last entry if more follow, else None. `max_keys` below 1 raises ValueError.

`list_all(keys, prefix="", max_keys=3, max_requests=3)` follows those pages and returns
one sorted list of entries per page; an empty listing is one empty page. Needing more
than `max_requests` pages raises RuntimeError.

>>> list_page(["b.txt", "a/1", "a/2", "c/d/e"])
>>> list_page(["a/1", "a/x/2", "a/x/3", "b"], "a/")
>>> list_all(["d", "a/1", "c", "b", "a/2"], "", 2)
>>> list_page(["a", "b", "c", "d"]), list_page(["a", "b", "c", "d"], "", "c")
>>> list_page(["a/1", "a/2", "b"], "", "a/", 1)
>>> list_page(["a/", "a/1"], "a/"), list_page(["ab/c", "a/b"], "a")
>>> list_all(["a"], "z"), list_all(["a", "b", "c"], "", 1)
>>> list_all(["a", "b", "c", "d"], "", 1)
>>> list_all(["a", "b", "c", "d"], max_requests=2)
>>> list_page(["a"], "", None, 0)
"""


def _entry(key, prefix):
    slash = key.find("/", len(prefix))
    if slash == -1:
        return key, False
    return key[: slash + 1], True


def list_page(keys, prefix="", after=None, max_keys=3):
    if max_keys < 1:
        raise ValueError("max_keys must be positive")
    is_folder = dict(_entry(key, prefix) for key in keys if key.startswith(prefix))
    names = sorted(name for name in is_folder if after is None or name > after)
    shown = names[:max_keys]
    return {
        "files": [name for name in shown if not is_folder[name]],
        "folders": [name for name in shown if is_folder[name]],
        "next": shown[-1] if len(names) > max_keys else None,
    }


def list_all(keys, prefix="", max_keys=3, max_requests=3):
    pages = []
    marker = None
    while len(pages) < max_requests:
        page = list_page(keys, prefix, marker, max_keys)
        pages.append(sorted(page["files"] + page["folders"]))
        marker = page["next"]
        if marker is None:
            return pages
    raise RuntimeError("listing needs too many requests")
