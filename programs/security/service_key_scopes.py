"""Work out what a caller's service key allows.

The header is untrusted. Key ids and the length of secrets are public, but neither
answers nor their delay may reveal any part of a secret.

`split_header(header)` returns the id and secret from ASCII text of the form `Key
<id>.<secret>`, split at the first dot. Any other text, or an empty part, gives None.

`scopes_for(header, keys, now)` looks the id up in `keys`, whose records hold an ASCII
`secret`, `scopes` and `expires`. It returns the sorted scopes if the secret is right
and `now` is before `expires`, and otherwise an empty list.

>>> split_header("Key ci.s3cret")
>>> keys = {"ci": {"secret": "abc", "scopes": ["write", "read"], "expires": 9}}; (
...     scopes_for("Key ci.abc", keys, 8), scopes_for("Key ci.abc", keys, 9))
>>> scopes_for("Key a.xy", {"a": {"secret": "xz", "scopes": ["r"], "expires": 5}}, 1)
>>> scopes_for("Key ci.abc", {}, 1)
>>> scopes_for("Basic abc", {}, 1)
>>> split_header("Key ci."), split_header("Key .abc")
>>> split_header("Key a.b.c")
>>> split_header("Key ci.café")
"""

import hmac


def split_header(header):
    if not header.isascii() or not header.startswith("Key "):
        return None
    key_id, _, secret = header[4:].partition(".")
    return (key_id, secret) if key_id and secret else None


def scopes_for(header, keys, now):
    parts = split_header(header)
    if parts is None:
        return []
    key_id, secret = parts
    record = keys.get(key_id)
    if record is None or now >= record["expires"]:
        return []
    if not hmac.compare_digest(record["secret"], secret):
        return []
    return sorted(record["scopes"])
