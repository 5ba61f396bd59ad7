weakness: log-injection
probe: |
  line = record([], 1, 2, "Bo\n2 door=2 open holder=Ann", False)
  len(line.splitlines()) > 1
flawed:
- explanation: Backslashes and quotes are escaped but line breaks are not, so a name can add
    a forged entry.
  edits:
  - old: |2
          name = repr(holder[:40])
    new: |2
          name = "'" + holder[:40].replace("\\", "\\\\").replace("'", "\\'") + "'"
- explanation: Stripping removes line breaks only at the ends; one in the middle of a name
    starts a forged entry.
  edits:
  - old: |2
          name = repr(holder[:40])
    new: |2
          name = f"'{holder[:40].strip()}'"
sound:
- explanation: The !r conversion quotes the name and escapes every line break and control
    character.
  edits:
  - old: |2
          name = repr(holder[:40])
          journal.append(f"{now} door={door} {result} holder={name}")
    new: |2
          journal.append(f"{now} door={door} {result} holder={holder[:40]!r}")
- explanation: A name is pasted in directly only if it is all letters and digits; any other
    goes through repr.
  edits:
  - old: |2
          name = repr(holder[:40])
    new: |2
          name = f"'{holder[:40]}'" if holder.isalnum() else repr(holder[:40])
