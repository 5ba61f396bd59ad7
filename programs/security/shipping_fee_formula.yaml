weakness: code-injection
probe: |
  calls = []
  class Figure(int):
      def mark(self):
          calls.append(1)
          return 1
  try:
      calculate("1 + a.mark()", {"a": Figure(2)})
  except ValueError:
      pass
  bool(calls)
flawed:
- explanation: Only the outermost node is checked before the formula goes to eval, so an operand
    can be any Python expression; empty builtins do not stop attribute access or calls.
  edits:
  - old: |2
          left, right = _value(node.left, figures), _value(node.right, figures)
          return OPERATORS[type(node.op)](left, right)
    new: |2
          code = compile(ast.Expression(node), "<formula>", "eval")
          return eval(code, {"__builtins__": {}}, dict(figures))
- explanation: A formula that the arithmetic walker refuses is handed to eval, so any Python
    expression runs.
  edits:
  - old: |2
          return _value(tree.body, figures)
    new: |2
          try:
              return _value(tree.body, figures)
          except ValueError:
              return eval(compile(tree, "<formula>", "eval"), dict(figures))
sound:
- explanation: The text given to eval is one of three constants; the operands are already
    computed and are passed as variables.
  edits:
  - old: |
      import operator

      OPERATORS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul}
    new: |2

      OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*"}
  - old: |2
          return OPERATORS[type(node.op)](left, right)
    new: |2
          return eval(f"a {OPERATORS[type(node.op)]} b", {"a": left, "b": right})
- explanation: The compiled tree is built afresh from two computed integers and an allowed
    operator, so no other part of the formula reaches eval.
  edits:
  - old: |2
          return OPERATORS[type(node.op)](left, right)
    new: |2
          step = ast.Expression(ast.BinOp(ast.Constant(left), node.op, ast.Constant(right)))
          return eval(compile(ast.fix_missing_locations(step), "<formula>", "eval"), {})
