"""Prepare the subject and quoted body of an email reply.

`reply_subject(subject)` trims the subject, removes every leading "re:" in any case,
with the whitespace after it, and puts "Re: " in front. If nothing is left the subject
is "Re: (no subject)".

`split_quote(line)` returns (depth, text): the number of ">" in the leading run of ">"
and spaces, and the rest without trailing whitespace.

`quote(lines, author, max_depth=2)` drops the signature, from the first line that is
exactly "-- " onwards. Other lines go one level deeper, and are dropped if that exceeds
`max_depth`. Lines without text are then dropped from the end. Each is written as its
">" marks, then a space and its text if it has any, below the line "<author> wrote:".
With nothing to quote the result is []. A `max_depth` below 1 raises ValueError.

>>> quote(["Sounds good.", "> Lunch?"], "Ana")
>>> reply_subject(" RE: re:Budget ")
>>> split_quote("> > older text ")
>>> quote(["Hi", "", "Bye", "", ">", "-- ", "Bo", "-- "], "Bo")
>>> quote([">> old", "> mid", "--", "new"], "Cy")
>>> quote(["> mid", "new"], "Cy", 1)
>>> quote(["", "-- ", "sig"], "Di"), quote([], "Di")
>>> reply_subject("Re: "), reply_subject("Report re: tax")
>>> split_quote("a > b"), split_quote("")
>>> body = ["x", "-- ", "y"]; quote(body, "Ed"), body
>>> quote(["x"], "Ed", 0)
"""

SIGNATURE = "-- "


def reply_subject(subject):
    topic = subject.strip()
    while topic.lower().startswith("re:"):
        topic = topic[3:].lstrip()
    return "Re: " + (topic or "(no subject)")


def split_quote(line):
    text = line.lstrip("> ")
    prefix = line[: len(line) - len(text)]
    return prefix.count(">"), text.rstrip()


def quote(lines, author, max_depth=2):
    if max_depth < 1:
        raise ValueError("max_depth must be positive")
    kept = []
    for line in lines:
        if line == SIGNATURE:
            break
        depth, text = split_quote(line)
        if depth < max_depth:
            kept.append((depth + 1, text))
    while kept and not kept[-1][1]:
        kept.pop()
    if not kept:
        return []
    body = [f"{'>' * depth} {text}".rstrip() for depth, text in kept]
    return [f"{author} wrote:", *body]
