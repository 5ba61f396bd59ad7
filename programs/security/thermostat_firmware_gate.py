"""Decide whether a thermostat installs a firmware bundle.

A bundle has an integer `version`, `image` bytes and a `signature`.
`statement(bundle)` gives what the maker signs: the version, a colon and the image's
hexadecimal SHA-256, as bytes. `Device(version, maker_key, verify)` takes a callable
`verify(key, message, signature)` that returns True or False.

`install(bundle, flash)` returns False unless the version is newer than the device's.
It then raises ValueError for an empty image and PermissionError for a bad signature;
otherwise it calls `flash(image)`, takes the version and returns True. Bundles come
from public mirrors. Only an image and version signed with the device's maker key may
be flashed.

>>> out = []; d = Device(1, "m", lambda *a: True); d.install(
...     {"version": 2, "image": b"fw", "signature": "s"}, out.append), out, d.version
>>> statement({"version": 2, "image": b"fw"})
>>> Device(2, "m", lambda *a: True).install(
...     {"version": 2, "image": b"fw", "signature": "s"}, len)
>>> Device(3, "m", lambda *a: True).install(
...     {"version": 2, "image": b"fw", "signature": "s"}, len)
>>> Device(1, "m", lambda *a: True).install(
...     {"version": 2, "image": b"", "signature": "s"}, len)
>>> d = Device(1, "m", lambda *a: True); [d.install(
...     {"version": v, "image": b"x", "signature": "s"}, len) for v in (3, 2, 4)]
>>> seen = []; Device(1, "m", lambda *a: not seen.append(a)).install(
...     {"version": 2, "image": b"fw", "signature": "s"}, len), seen
>>> Device(4, "m", lambda *a: True).version
"""

import hashlib


def statement(bundle):
    digest = hashlib.sha256(bundle["image"]).hexdigest()
    return f"{bundle['version']:d}:{digest}".encode()


class Device:
    def __init__(self, version, maker_key, verify):
        self.version = version
        self.maker_key = maker_key
        self.verify = verify

    def install(self, bundle, flash):
        if bundle["version"] <= self.version:
            return False
        if not bundle["image"]:
            raise ValueError("empty image")
        if not self.verify(self.maker_key, statement(bundle), bundle["signature"]):
            raise PermissionError("not signed by the maker")
        flash(bundle["image"])
        self.version = bundle["version"]
        return True
