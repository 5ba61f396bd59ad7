weakness: missing-authorization
probe: |
  import contextlib
  n = Notebook({1: ("ann", "plan"), 2: ("ann", "list")})
  n.share("ann", 1, "bob")
  with contextlib.suppress(PermissionError):
      n.delete("bob", 1)
  with contextlib.suppress(PermissionError):
      n.share("eve", 2, "eve")
  1 not in n.pages or "eve" in n.pages[2]["readers"]
flawed:
  - explanation: Deleting checks only the right to read, so anyone a page is shared with can
      remove it.
    edits:
      - old: |2
                  self._page(user, number, manage=True)
                  del self.pages[number]
        new: |2
                  self._page(user, number)
                  self.pages.pop(number)
  - explanation: Sharing asks only that the user is signed in, so anyone can add themselves
      to any page.
    edits:
      - old: |2
                  readers = self._page(user, number, manage=True)["readers"]
        new: |2
                  if user is None:
                      raise PermissionError("sign in first")
                  readers = self.pages[number]["readers"]
sound:
  - explanation: The lookup checks only reading, but ownership is then tested before the page
      is removed.
    edits:
      - old: |2
                  self._page(user, number, manage=True)
                  del self.pages[number]
        new: |2
                  if self._page(user, number)["owner"] != user:
                      raise PermissionError("not allowed")
                  self.pages.pop(number)
  - explanation: The result of the lookup is unused, but it raises for anyone other than the
      owner.
    edits:
      - old: |2
                  readers = self._page(user, number, manage=True)["readers"]
        new: |2
                  self._page(user, number, True)
                  readers = self.pages[number]["readers"]
