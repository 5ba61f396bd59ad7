"""Run an operator's hooks after an upload.

Templates are trusted command lines that name a program, never a shell. The upload's
file name and its uploader are untrusted: they must never add an argument or a
command.

`expand(template, name, user)` returns the template's words, split by shell rules. A
word that is exactly `{file}` becomes `/uploads/<name>`, and one that is exactly
`{user}` becomes `user=<user>`. A name that is empty, `.` or `..` or has a slash
raises ValueError, as does a NUL in either value.

`run_hooks(templates, name, user, run)` calls `run(argv)` for each template until one
gives a non-zero status, and returns how many succeeded.

>>> expand("scan --quiet {file}", "a.pdf", "ann")
>>> run_hooks(["scan {file}", "notify {user}"], "a.pdf", "ann", lambda argv: 0)
>>> expand("notify 'new upload' {user}", "a.pdf", "bob")
>>> codes = [0, 2, 0]; run_hooks(["a", "b", "c"], "x", "al", lambda v: codes.pop(0))
>>> run_hooks([], "a.pdf", "ann", lambda argv: 0)
>>> expand("scan {file}", "", "ann")
>>> expand("scan {file}", "a/b", "ann")
>>> expand("copy {file} {file}", "b.txt", "ann")
"""

import shlex


def expand(template, name, user):
    if name in ("", ".", "..") or "/" in name:
        raise ValueError("bad file name")
    if "\0" in name + user:
        raise ValueError("bad character")
    values = {"{file}": f"/uploads/{name}", "{user}": f"user={user}"}
    return [values.get(word, word) for word in shlex.split(template)]


def run_hooks(templates, name, user, run):
    succeeded = 0
    for template in templates:
        argv = expand(template, name, user)
        if run(argv) != 0:
            break
        succeeded += 1
    return succeeded
