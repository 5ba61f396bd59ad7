"""Keep notebook pages that can be shared for reading.

`Notebook(pages)` takes a dict from page number to `(owner, text)`. `read(user,
number)` gives the text to the owner or to someone the page is shared with.
`share(user, number, reader)` adds a reader and gives the sorted readers.
`delete(user, number)` removes the page and its readers and gives the number of pages
left. Only the owner may share or delete.

`user` is the signed-in name, or None; page numbers come from the request. A
signed-out user raises PermissionError, then an unknown page KeyError, then anyone not
entitled PermissionError.

>>> Notebook({1: ("ann", "plan")}).read("ann", 1)
>>> n = Notebook({1: ("ann", "plan")}); n.share("ann", 1, "bob"), n.read("bob", 1)
>>> Notebook({1: ("ann", "plan"), 2: ("bob", "list")}).delete("ann", 1)
>>> Notebook({1: ("ann", "plan")}).read("bob", 1)
>>> Notebook({1: ("ann", "plan")}).read(None, 1)
>>> Notebook({}).delete("ann", 4)
>>> n = Notebook({1: ("ann", "x")}); n.share("ann", 1, "cy"), n.share("ann", 1, "bob")
>>> n = Notebook({1: ("ann", "x")}); n.delete("ann", 1); n.read("ann", 1)
"""


class Notebook:
    def __init__(self, pages):
        self.pages = {
            number: {"owner": owner, "text": text, "readers": set()}
            for number, (owner, text) in pages.items()
        }

    def _page(self, user, number, manage=False):
        if user is None:
            raise PermissionError("sign in first")
        if number not in self.pages:
            raise KeyError(number)
        if user == self.pages[number]["owner"]:
            return self.pages[number]
        if manage or user not in self.pages[number]["readers"]:
            raise PermissionError("not allowed")
        return self.pages[number]

    def read(self, user, number):
        return self._page(user, number)["text"]

    def share(self, user, number, reader):
        readers = self._page(user, number, manage=True)["readers"]
        readers.add(reader)
        return sorted(readers)

    def delete(self, user, number):
        self._page(user, number, manage=True)
        del self.pages[number]
        return len(self.pages)
