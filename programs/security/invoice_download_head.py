"""Build the HTTP response head for downloading an uploaded invoice.

The file name is untrusted and must not be able to add or alter a header.

`download_name(name)` replaces every character but ASCII letters, digits, space, `.`,
`-` and `_` with `_` and keeps the first 50. An empty name becomes `invoice`.

`response_head(name, size)` gives `HTTP/1.1 200 OK`, then `Content-Type:
application/pdf`, `Content-Length` and a `Content-Disposition` of `attachment;
filename="NAME"` with the download name. Each line ends in CRLF and a blank line
follows. The int `size` must not be negative, or ValueError is raised.

>>> download_name("March 2024.pdf")
>>> response_head("a.pdf", 120)
>>> response_head("q1-tax_v2.pdf", 0).splitlines()[2:]
>>> download_name("")
>>> download_name("2024/03.pdf")
>>> len(download_name("x" * 50))
>>> len(download_name("x" * 51))
>>> response_head("a.pdf", -1)
"""

import re


def download_name(name):
    cleaned = re.sub(r"[^A-Za-z0-9 ._-]", "_", name)
    return cleaned[:50] or "invoice"


def response_head(name, size):
    if size < 0:
        raise ValueError("negative size")
    headers = {
        "Content-Type": "application/pdf",
        "Content-Length": size,
        "Content-Disposition": f'attachment; filename="{download_name(name)}"',
    }
    lines = ["HTTP/1.1 200 OK"]
    for field, value in headers.items():
        lines.append(f"{field}: {value}")
    return "\r\n".join(lines) + "\r\n\r\n"
