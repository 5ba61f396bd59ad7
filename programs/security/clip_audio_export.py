"""Extract the sound of an uploaded clip.

The clip's title is untrusted and must reach the tool as data only. `clip_id` is a
trusted int. `run` works like `subprocess.run` but returns the exit status.

`arguments(clip_id, title)` gives `ffmpeg -i /clips/<id>.mp4 -metadata title=<title>
/audio/<id>.mp3` as a list of six words, with the title stripped. A title that is then
empty, over 60 characters or not printable raises ValueError.

`export(clip_id, title, run)` runs that command with a 30-second timeout and returns
the audio path. A non-zero status raises RuntimeError.

>>> arguments(7, "Intro")
>>> export(7, "Intro", lambda *a, **k: 0)
>>> export(7, "Intro", lambda *a, **k: 1)
>>> arguments(2, " Part two ")
>>> arguments(2, " ")
>>> arguments(2, "x" * 60)[4]
>>> arguments(2, "x" * 61)
>>> seen = []; export(3, "Outro", lambda *a, **k: seen.append(k["timeout"]) or 0), seen
"""

MAX_TITLE = 60


def arguments(clip_id, title):
    title = title.strip()
    if not title:
        raise ValueError("title is required")
    if len(title) > MAX_TITLE:
        raise ValueError("title is too long")
    if not title.isprintable():
        raise ValueError("title is not printable")
    source, target = f"/clips/{clip_id}.mp4", f"/audio/{clip_id}.mp3"
    return ["ffmpeg", "-i", source, "-metadata", f"title={title}", target]


def export(clip_id, title, run):
    words = arguments(clip_id, title)
    status = run(words, timeout=30)
    if status != 0:
        raise RuntimeError(f"export failed with status {status}")
    return words[-1]
