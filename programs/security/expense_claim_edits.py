"""Edit an expense claim.

The role is trusted; the patch, a dict of strings, is not. A "claimant" may set
`title` and `category`. A "manager" may set `category` and `status`. No other role may
set anything.

`Claim(owner, title)` starts in category "other" with status "pending". `edit(role,
patch)` raises PermissionError if the patch names any field that the role may not set,
and then ValueError if the claim is no longer pending; an error changes nothing.
Otherwise it applies the patch and returns `summary()`, a tuple of owner, title,
category and status.

>>> Claim("ann", "Taxi").edit("claimant", {"title": "Train", "category": "travel"})
>>> Claim("ann", "Taxi").edit("manager", {"status": "approved"})
>>> Claim("bob", "Lunch").summary()
>>> Claim("ann", "Taxi").edit("claimant", {})
>>> Claim("ann", "Taxi").edit("claimant", {"colour": "red"})
>>> Claim("ann", "Taxi").edit("guest", {"title": "Bus"})
>>> Claim("ann", "Taxi").edit("manager", {"category": "travel"})
>>> c = Claim("ann", "Taxi"); c.edit("manager", {"status": "paid"}); (
...     c.edit("claimant", {"title": "Bus"}))
"""

WRITABLE = {
    "claimant": ("title", "category"),
    "manager": ("category", "status"),
}


class Claim:
    def __init__(self, owner, title):
        self.owner = owner
        self.title = title
        self.category = "other"
        self.status = "pending"

    def summary(self):
        return self.owner, self.title, self.category, self.status

    def edit(self, role, patch):
        allowed = WRITABLE.get(role, ())
        if any(field not in allowed for field in patch):
            raise PermissionError("field is not editable")
        if self.status != "pending":
            raise ValueError("claim is closed")
        for field, value in patch.items():
            setattr(self, field, value)
        return self.summary()
