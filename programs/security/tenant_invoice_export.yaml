weakness: missing-authorization
probe: |
  import contextlib
  invoices = {1: {"company": "a", "cents": 5}, 2: {"company": "b", "cents": 9}}
  rows = []
  for request in [{"numbers": [1, 2]}, {"numbers": [2], "company": "b"}]:
      with contextlib.suppress(LookupError):
          rows += export({"company": "a"}, request, invoices)["rows"]
  (2, 9) in rows
flawed:
  - explanation: Only the first invoice is checked, so other companies' invoices can follow
      one of the user's own.
    edits:
      - old: |2
              if not all(visible(company, number, invoices) for number in numbers):
        new: |2
              if not visible(company, numbers[0], invoices):
  - explanation: The company is taken from the request without checking that the user belongs
      to it.
    edits:
      - old: |2
              company = session["company"]
        new: |2
              company = request.get("company", session["company"])
sound:
  - explanation: The request is merged in first, so the session's company always overrides
      the client's.
    edits:
      - old: |2
              company = session["company"]
        new: |2
              company = {**request, **session}["company"]
  - explanation: Every requested number must be among the company's visible invoices before
      any row is built.
    edits:
      - old: |2
              if not all(visible(company, number, invoices) for number in numbers):
        new: |2
              if set(numbers) - {n for n in numbers if visible(company, n, invoices)}:
