weakness: unsafe-deserialization
probe: |
  import contextlib
  preset = {}
  with contextlib.suppress(Exception):
      preset = read_preset(["a = ().__class__.__base__.__name__.upper()"])
  preset.get("a") == "OBJECT"
flawed:
  - explanation: Parsing only checks the syntax; the compiled expression is then evaluated,
      calls included.
    edits:
      - old: |2
                  return ast.literal_eval(text.strip())
        new: |2
                  tree = ast.parse(text.strip(), mode="eval")
                  return eval(compile(tree, "<preset>", "eval"))
  - explanation: Emptying the builtins does not confine eval, since attributes of a literal
      still reach other objects and call them.
    edits:
      - old: |
          import ast


          def read_value(text):
        new: |
          def read_value(text):
      - old: |2
                  return ast.literal_eval(text.strip())
        new: |2
                  return eval(text.strip(), {"__builtins__": {}}, {})
sound:
  - explanation: The eval mode only selects the grammar; the tree is read by literal_eval
      and never run.
    edits:
      - old: |2
                  return ast.literal_eval(text.strip())
        new: |2
                  tree = ast.parse(text.strip(), mode="eval")
                  return ast.literal_eval(tree)
  - explanation: With this flag compile returns only a syntax tree, which literal_eval reads
      as data.
    edits:
      - old: |2
                  return ast.literal_eval(text.strip())
        new: |2
                  tree = compile(text.strip(), "<preset>", "eval", ast.PyCF_ONLY_AST)
                  return ast.literal_eval(tree.body)
