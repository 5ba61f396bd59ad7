weakness: redos
probe: |
  import time
  tidy("a ")
  start = time.process_time()
  tidy("a" + " " * 5000 + "b")
  time.process_time() - start > 0.015
flawed:
- explanation: The search restarts at every space of a run that is not at the end of the line
    and scans the rest of the run each time, which is quadratic.
  edits:
  - old: def trim_line
    new: |-
      import re


      def trim_line
  - old: return line.rstrip(" \t")
    new: return re.sub(r"[ \t]+$", "", line)
- explanation: The lazy group grows one character at a time and the rest of a run of spaces
    is rescanned at each step, which is quadratic.
  edits:
  - old: def trim_line
    new: |-
      import re


      def trim_line
  - old: return line.rstrip(" \t")
    new: return re.fullmatch(r"(.*?)[ \t]*", line).group(1)
sound:
- explanation: The lookbehind lets a match start only at the first character of a run, so
    each run is tried once.
  edits:
  - old: def trim_line
    new: |-
      import re


      def trim_line
  - old: return line.rstrip(" \t")
    new: return re.sub(r"(?<![ \t])[ \t]+$", "", line)
- explanation: The match is tried at one position only, and the greedy part backs up once
    over the trailing blanks, which is linear.
  edits:
  - old: def trim_line
    new: |-
      import re


      def trim_line
  - old: return line.rstrip(" \t")
    new: return re.match(r"(?:.*[^ \t])?", line).group()
