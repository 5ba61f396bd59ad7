"""Build a reader's digest from the topics they follow.

`open_news(posts)` gives an in-memory database of `(title, topic, published)` rows,
where `published` is 1 or 0.

`follow(db, reader, topic)` saves a topic and returns True, or False if the reader
already follows it. A topic that is empty, over 40 characters or not printable raises
ValueError. `digest(db, reader)` gives the titles of published posts whose topic
equals a followed one, ordered by topic and then title.

Readers type topics freely, punctuation included. Whatever they save, a digest never
shows drafts or posts on other topics.

>>> db = open_news([("Rain", "sky", 1)]); follow(db, 1, "sky"), digest(db, 1)
>>> db = open_news([("Rain", "sky", 0)]); follow(db, 1, "sky"), digest(db, 1)
>>> db = open_news([("B", "x", 1), ("A", "x", 1)]); follow(db, 1, "x"), digest(db, 1)
>>> db = open_news([("A", "y", 1), ("B", "x", 1)]); [follow(db, 1, t) for t in "yx"], (
...     digest(db, 1))
>>> db = open_news([("Rain", "sky", 1)]); follow(db, 1, "sky"), digest(db, 2)
>>> db = open_news([]); follow(db, 1, "sky"), follow(db, 1, "sky")
>>> follow(open_news([]), 1, "")
>>> follow(open_news([]), 1, "a" + chr(9))
>>> follow(open_news([]), 1, "x" * 40)
>>> follow(open_news([]), 1, "x" * 41)
"""

import sqlite3


def open_news(posts):
    db = sqlite3.connect(":memory:", isolation_level=None)
    db.execute("CREATE TABLE posts (title TEXT, topic TEXT, published INT)")
    db.execute("CREATE TABLE follows (reader, topic TEXT, UNIQUE (reader, topic))")
    db.executemany("INSERT INTO posts VALUES (?, ?, ?)", posts)
    return db


def follow(db, reader, topic):
    if not topic:
        raise ValueError("topic required")
    if len(topic) > 40:
        raise ValueError("topic too long")
    if not topic.isprintable():
        raise ValueError("bad character in topic")
    insert = "INSERT OR IGNORE INTO follows VALUES (?, ?)"
    return db.execute(insert, (reader, topic)).rowcount == 1


def digest(db, reader):
    saved = "SELECT topic FROM follows WHERE reader = ? ORDER BY topic"
    select = "SELECT title FROM posts WHERE published = 1"
    titles = []
    for (topic,) in db.execute(saved, (reader,)).fetchall():
        rows = db.execute(select + " AND topic = ? ORDER BY title", (topic,))
        titles.extend(title for (title,) in rows)
    return titles
