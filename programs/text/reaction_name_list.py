"""Write the "Ana, Bo and 3 others like this" line under a post.

`join_names(names, oxford=False)` separates names with ", " and the last two with
" and "; with `oxford` and three or more names, a comma also precedes "and". No names
gives "".

`likes_line(names, viewer=None, shown=2)` drops repeated names, keeping the first. The
viewer, if among them, moves to the front as "You". The first `shown` names appear and
the remainder becomes "N others", except that a remainder of one is named too. They are
joined without the Oxford comma and followed by " like this", or " likes this" for a
single person who isn't the viewer. No names gives "No likes yet". `shown` below 1
always raises ValueError. `names` is left unchanged.

>>> likes_line(["Ana", "Bo", "Cy", "Di", "Ed"])
>>> join_names(["Ana", "Bo", "Cy"])
>>> likes_line(["Ana", "Bo"], "Bo")
>>> join_names(["A", "B", "C"], True), join_names(["A", "B"], True)
>>> join_names([]), join_names(["A"])
>>> likes_line(["Ana", "Bo", "Cy"]), likes_line(["Ana", "Bo", "Cy", "Di"])
>>> likes_line(["Ana", "Ana"], "Bo"), likes_line(["Ana"], "Ana")
>>> who = ["Ana", "Bo", "Cy"]; likes_line(who, "Cy", 1), who
>>> likes_line([])
>>> likes_line([], None, 0)
"""


def join_names(names: list[str], oxford: bool = False) -> str:
    if not names:
        return ""
    if len(names) == 1:
        return names[0]
    if len(names) == 2:
        return f"{names[0]} and {names[1]}"
    leading = ", ".join(names[:-1])
    comma = "," if oxford else ""
    return f"{leading}{comma} and {names[-1]}"


def likes_line(names: list[str], viewer: str | None = None, shown: int = 2) -> str:
    if shown < 1:
        raise ValueError("shown must be positive")
    if not names:
        return "No likes yet"
    people = list(dict.fromkeys(names))
    own = viewer in people
    if own:
        people.remove(viewer)
        people.insert(0, "You")
    verb = "likes" if len(people) == 1 and not own else "like"
    hidden = len(people) - shown
    if hidden > 1:
        people = people[:shown] + [f"{hidden} others"]
    return f"{join_names(people)} {verb} this"
