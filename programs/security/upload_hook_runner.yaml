weakness: command-injection
probe: |
  seen = []
  for name in ("a.pdf --extra", 'a.pdf" "--extra'):
      try:
          run_hooks(["scan {file}"], name, "ann", lambda argv: seen.extend(argv) or 0)
      except ValueError:
          pass
  "--extra" in seen
flawed:
- explanation: The values are put in before the line is split, so a space in a file name adds
    arguments to the command.
  edits:
  - old: return [values.get(word, word) for word in shlex.split(template)]
    new: |-
      for marker, value in values.items():
              template = template.replace(marker, value)
          return shlex.split(template)
- explanation: The values are wrapped in double quotes without escaping, so a quote in a file
    name ends the word and adds arguments.
  edits:
  - old: return [values.get(word, word) for word in shlex.split(template)]
    new: |-
      for marker, value in values.items():
              template = template.replace(marker, f'"{value}"')
          return shlex.split(template)
sound:
- explanation: The line is rebuilt and split again, but shlex.join quotes each word, so every
    value stays one argument.
  edits:
  - old: return [values.get(word, word) for word in shlex.split(template)]
    new: |-
      line = shlex.join(values.get(word, word) for word in shlex.split(template))
          return shlex.split(line)
- explanation: The template is split first and whole words are replaced once, so the values
    are never parsed.
  edits:
  - old: return [values.get(word, word) for word in shlex.split(template)]
    new: |-
      words = shlex.split(template)
          for index, word in enumerate(words):
              if word in values:
                  words[index] = values[word]
          return words
