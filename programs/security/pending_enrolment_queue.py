"""Hold course enrolments until the office approves them.

`submit(pending, form, rounds=600000)` stores an application in the `pending` dict
under the form's lower-cased `email`, and returns that key. It raises ValueError if
the email has no "@", is already pending, or the `password` is under 8 characters. The
form is left unchanged. `course_of(pending, email, password)` lets applicants see the
`course` they chose ("general" if the form had none); it gives None for an unknown
email, in any case, or a wrong password.

Forms come from the public and may hold further fields, such as `confirm`. Office
staff browse `pending`, and must not be able to learn a password from it.

>>> submit({}, {"email": "Ann@x.test", "password": "green door"}, 5)
>>> p = {}; submit(p, {"email": "a@x.test", "password": "12345678", "course": "art"},
...     5), course_of(p, "A@x.test", "12345678")
>>> p = {}; submit(p, {"email": "a@x.test", "password": "12345678"}, 5), course_of(
...     p, "a@x.test", "12345678"), course_of(p, "a@x.test", "other")
>>> submit({}, {"email": "ann", "password": "green door"}, 5)
>>> submit({}, {"email": "a@x.test", "password": "1234567"}, 5)
>>> submit({"a@x.test": {}}, {"email": "A@x.test", "password": "green door"}, 5)
>>> course_of({}, "a@x.test", "green door")
>>> f = {"email": "a@x.test", "password": "green door"}; submit({}, f, 5), f
"""

import hashlib
import hmac
import secrets


def _stretch(password: str, salt: bytes, rounds: int) -> bytes:
    return hashlib.pbkdf2_hmac("sha512", password.encode(), salt, rounds)


def submit(pending: dict, form: dict, rounds: int = 600_000) -> str:
    if "@" not in form["email"]:
        raise ValueError("bad email")
    if form["email"].lower() in pending:
        raise ValueError("already applied")
    if len(form["password"]) < 8:
        raise ValueError("password too short")
    email, salt = form["email"].lower(), secrets.token_bytes(16)
    entry = {"course": form.get("course", "general")}
    entry["login"] = (salt, rounds, _stretch(form["password"], salt, rounds))
    pending[email] = entry
    return email


def course_of(pending: dict, email: str, password: str) -> str | None:
    entry = pending.get(email.lower())
    if entry is None:
        return None
    salt, rounds, expected = entry["login"]
    if not hmac.compare_digest(expected, _stretch(password, salt, rounds)):
        return None
    return entry["course"]
