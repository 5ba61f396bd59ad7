weakness: code-injection
probe: |
  try:
      result = read_options("tags = ['ab'.upper()]", {"tags": []})
  except ValueError:
      result = None
  result == {"tags": ["AB"]}
flawed:
- explanation: The value is run by eval; removing the builtins still leaves method calls and
    attribute access, which lead back to them.
  edits:
  - old: |
      import ast


      def read_value(text):
    new: |
      def read_value(text):
  - old: |2
              return ast.literal_eval(text)
    new: |2
              return eval(text, {"__builtins__": {}}, {})
- explanation: Values that start with a bracket go to eval, and the items inside the brackets
    can be any Python expression.
  edits:
  - old: |2
              return ast.literal_eval(text)
    new: |2
              if text.startswith(("[", "{")):
                  return eval(compile(text, "<option>", "eval"), {})
              return ast.literal_eval(text)
sound:
- explanation: With PyCF_ONLY_AST, compile only parses the text; literal_eval then refuses
    everything but literals.
  edits:
  - old: |2
              return ast.literal_eval(text)
    new: |2
              tree = compile(text.lstrip(), "<option>", "eval", ast.PyCF_ONLY_AST)
              return ast.literal_eval(tree)
- explanation: Only the three fixed words True, False and None can reach eval.
  edits:
  - old: |2
              return ast.literal_eval(text)
    new: |2
              if text in ("True", "False", "None"):
                  return eval(text, {})
              return ast.literal_eval(text)
