r"""Search a service's log on the log server over ssh.

The service and the phrase are untrusted. The phrase must only ever be searched for,
whatever it holds.

`remote_command(service, phrase)` gives the line for the server's POSIX shell: `grep
-F -e <phrase> /var/log/<service>.log`. The service must be "api", "web" or "worker",
and the phrase printable and not empty; otherwise it raises ValueError.

`search(service, phrase, run, limit=20)` passes `ssh`, `logs.test` and that line to
`run` as a list and returns the first `limit` lines of the text it gives back. A limit
below 1 raises ValueError.

>>> search("api", "timeout", lambda argv: "a timeout\nb timeout\n")
>>> remote_command("web", "disk full")
>>> search("worker", "job 7", lambda argv: "")
>>> search("api", "x", lambda argv: "x1\nx2\nx3", 1)
>>> search("api", "x", lambda argv: "x1", 0)
>>> remote_command("mail", "disk full")
>>> remote_command("api", "")
>>> search("api", "bad gateway", lambda argv: "\n".join(argv))
"""

import shlex

SERVICES = ("api", "web", "worker")


def remote_command(service, phrase):
    if service not in SERVICES:
        raise ValueError("unknown service")
    if not phrase:
        raise ValueError("empty phrase")
    if not phrase.isprintable():
        raise ValueError("phrase is not printable")
    return shlex.join(["grep", "-F", "-e", phrase, f"/var/log/{service}.log"])


def search(service, phrase, run, limit=20):
    if limit < 1:
        raise ValueError("limit must be positive")
    output = run(["ssh", "logs.test", remote_command(service, phrase)])
    return output.splitlines()[:limit]
