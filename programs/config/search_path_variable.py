"""Edit and search a PATH-style variable.

`entries(value)` splits at ":", drops entries that don't start with "/", removes
trailing slashes (an entry of only slashes becomes "/") and keeps the first of any
repeats. None gives [].

`add(value, directory, front=True, max_length=30)` returns the cleaned entries joined by
":", with the directory, cleaned alike, first or else last. If it is already present,
`front` moves it and otherwise it stays where it is. A directory that doesn't start with
"/" or contains ":" raises ValueError. A result longer than `max_length` raises
OverflowError.

`providers(value, command, listing)` returns the full path of the command, with a single
slash before its name, in each entry that has it, in search order. `listing` maps
directories to the names they hold; unlisted ones are empty.

>>> add("/usr/bin:/bin", "/opt/x/")
>>> entries("/a/::.:/b:/a://")
>>> providers("/b:/c:/a", "py", {"/a": ["py"], "/b": ["sh", "py"]})
>>> add("/a:/b:/c", "/b"), add("/a:/b:/c", "/b", False), add("/a", "/z", False)
>>> add(None, "/a"), entries("")
>>> add("/a", "/b", True, 5), add("/" + "a" * 26, "/b")
>>> add("/" + "a" * 27, "/b")
>>> providers("/:/a", "sh", {"/": ["sh"], "/a": ["shx"]})
>>> add("/a", "bin")
>>> add("/a", "/b:/c")
"""


def _clean(directory: str) -> str:
    return directory.rstrip("/") or "/"


def entries(value: str | None) -> list[str]:
    if value is None:
        return []
    absolute = [_clean(part) for part in value.split(":") if part.startswith("/")]
    return list(dict.fromkeys(absolute))


def add(value: str | None, directory: str, front=True, max_length=30) -> str:
    if not directory.startswith("/"):
        raise ValueError("directory must be absolute")
    if ":" in directory:
        raise ValueError("directory contains the separator")
    directory = _clean(directory)
    path = entries(value)
    if front:
        path = [directory] + [entry for entry in path if entry != directory]
    elif directory not in path:
        path.append(directory)
    joined = ":".join(path)
    if len(joined) > max_length:
        raise OverflowError("variable too long")
    return joined


def providers(value: str | None, command: str, listing: dict) -> list[str]:
    return [
        f"{directory.rstrip('/')}/{command}"
        for directory in entries(value)
        if command in listing.get(directory, ())
    ]
