"""Reads a git repository by plumbing commands alone, so that no hook or filter runs."""

import os
import posixpath
import re
import subprocess
import tempfile
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from code_review_env.errors import UserError
from code_review_env.repositories.snapshots import Tree

FILE_BYTES = 2 << 20

_URL = re.compile(r"\w[\w+.-]*://|[\w.-]+@[\w.-]+:")
_CREDENTIALS = re.compile(r"(?<=://)[^/@\s]*@")
_MERGE = re.compile(r"Merge (pull request|(remote-tracking )?branch|tag|commit) .*")
_TRAILER = re.compile(
    r"(?im)^[ \t*]*([\w-]+[- ](by|to|with)|b?cc|author|from|thanks|reviewers?|change-id) ?:.*\n?"
)
_ADDRESS = re.compile(r" ?<?\b[\w.+-]{1,64}@[\w-]+(\.[\w-]+)*\.[A-Za-z]{2,}\b>?")
_MESSAGE_CHARS = 4000
_SYMBOLIC_LINK, _SUBMODULE = "120000", "160000"
# In place of the user's, so that everyone reads the same. Whoever names a bare repository means it.
_SETTINGS = (
    "core.fsmonitor=false",
    "safe.bareRepository=all",
    "i18n.logOutputEncoding=UTF-8",
    "diff.algorithm=myers",
    "diff.indentHeuristic=true",
)


class Unusable(UserError):
    """A repository that can't be mined. The message names the cause, and what to do."""


class Commit(NamedTuple):
    sha: str
    parents: tuple[str, ...]
    date: int
    number: int
    message: str


class History:
    """One process's reader of a repository. It isn't for sharing between threads."""

    def __init__(self, folder: Path) -> None:
        self._command = ["git", "-C", str(folder), *(w for s in _SETTINGS for w in ("-c", s))]
        self._environment = _environment(folder)
        self._objects: subprocess.Popen[bytes] | None = None
        self._changed: dict[str, list[str]] = {}
        self.tree = lru_cache(maxsize=16)(self._tree)
        self._read = lru_cache(maxsize=4096)(self._read_object)

    def git(self, *arguments: str, given: str = "") -> str:
        return self._output(*arguments, given=given).decode(errors="replace")

    def packed(self, tips: Sequence[str]) -> bytes:
        """The id of HEAD on a line, and then a pack of all that leads to those commits."""
        options = ("--revs", "--stdout", "--quiet", "--missing=allow-any")
        objects = self._output("pack-objects", *options, given="".join(f"{t}\n" for t in tips))
        return self._output("rev-parse", "HEAD") + objects

    def commit(self, sha: str) -> Commit | None:
        """Any, on the main line or not."""
        if not self.git("rev-list", "--max-count=1", "--ignore-missing", f"{sha}^{{commit}}", "--"):
            return None
        ((sha, parents, date, message),) = self._log("--max-count=1", sha)
        number = self.git("rev-list", "--first-parent", "--count", sha, "--")
        return Commit(sha, tuple(parents.split()), int(date), int(number), message)

    def commits(self, count: int | None) -> list[Commit]:
        """The newest of the main line, oldest first. A merge stands for the branch that it took."""
        total = int(self.git("rev-list", "--first-parent", "--count", "HEAD", "--"))
        rows = self._log("--first-parent", f"--max-count={min(count or total, total)}", "HEAD")
        return [
            Commit(sha, tuple(parents.split()), int(date), total - n, message)
            for n, (sha, parents, date, message) in enumerate(rows)
        ][::-1]

    @cached_property
    def main_line(self) -> list[Commit]:
        return self.commits(None)

    def root(self) -> str:
        """The first commit, which tells one repository from another of the same name."""
        return self.git("rev-list", "--first-parent", "--max-parents=0", "HEAD", "--").strip()

    def title_and_description(self, commit: Commit) -> tuple[str, str]:
        """Without the people that its trailers name."""
        message = commit.message.strip()
        if len(commit.parents) > 1 and (merge := _MERGE.match(message)):
            branch = f"{commit.parents[0]}..{commit.parents[1]}"
            merged = [row[3].strip() for row in self._log("--no-merges", "-10", branch)][::-1]
            own = message[merge.end() :].strip()
            message = "\n\n".join(dict.fromkeys([own, *(m.removeprefix(own) for m in merged)]))
        title, _, body = message.replace("\r", "").strip()[: 4 * _MESSAGE_CHARS].partition("\n")
        message = _ADDRESS.sub("", f"{title}\n{_TRAILER.sub('', body)}")
        title, _, description = message.strip()[:_MESSAGE_CHARS].partition("\n")
        return title.strip(), re.sub(r"\n{3,}", "\n\n", description).strip().rstrip("-").rstrip()

    def changed_paths(self, commit: Commit) -> list[str]:
        self.read_changes([commit])
        return self._changed[commit.sha]

    def read_changes(self, commits: Sequence[Commit]) -> None:
        """For `changed_paths`, with one process for them all."""
        if not (unread := {c.sha: c for c in commits if c.sha not in self._changed}):
            return
        given = "".join(f"{sha} {''.join(c.parents[:1])}\n" for sha, c in unread.items())
        options = ("--stdin", "--always", "-r", "-z", "--name-only", "--ignore-submodules=all")
        paths: list[str] = []
        for word in self.git("diff-tree", *options, given=given).split("\0")[:-1]:
            if word in unread and word not in self._changed:
                paths = self._changed[word] = []
            else:
                paths.append(word)

    def text(self, sha: str, path: str) -> str | None:
        """Without listing the tree. None if the commit has no such file."""
        data = self._object(f"{sha}:{path}")
        return None if data is None else data.decode("utf-8-sig", errors="replace")

    def blame(self, sha: str, path: str, lines: Iterable[int]) -> set[str]:
        spans = [f"-L{line},{line}" for line in lines]
        options = (
            "-w",
            "-M",
            "--first-parent",
            "--no-textconv",
            "--no-ignore-revs-file",  # an empty name would clear the list only after reading it
            "--porcelain",
        )
        return set(
            re.findall(r"(?m)^[0-9a-f]{40}", self.git("blame", *options, *spans, sha, "--", path))
        )

    def close(self) -> None:
        if self._objects:
            self._objects.communicate()
            self._objects = None

    def _output(self, *arguments: str, given: str = "") -> bytes:
        command = [*self._command, *arguments]
        done = subprocess.run(
            command, input=given.encode(), capture_output=True, env=self._environment
        )
        if done.returncode:
            raise Unusable(f"git can't read it: {done.stderr.decode(errors='replace').strip()}")
        return done.stdout

    def _log(self, *selection: str) -> list[list[str]]:
        fields = self.git("rev-list", "--format=%x00%H%x00%P%x00%ct%x00%B%x00", *selection, "--")
        parts = fields.split("\0")
        return [parts[at + 1 : at + 5] for at in range(0, len(parts) - 1, 5)]

    def _tree(self, sha: str) -> Tree:
        """A link to a file of the tree becomes a copy. Other links and large files are left out."""
        ids: dict[str, str] = {}
        links: dict[str, str] = {}
        for entry in self.git("ls-tree", "-rlz", "--full-tree", sha).split("\0")[:-1]:
            about, path = entry.split("\t", 1)
            mode, _, id_, size = about.split()
            is_there = size.isdecimal()  # as a submodule isn't, or a file that a mirror left out
            if not is_there and mode != _SUBMODULE and path.endswith(".py"):
                raise Unusable("It is a partial clone. Clone it again, with no --filter.")
            if is_there and int(size) <= FILE_BYTES and _is_plain(path):
                (links if mode == _SYMBOLIC_LINK else ids)[path] = id_
        for path, id_ in links.items():
            target = posixpath.join(
                posixpath.dirname(path), self._read(id_).decode(errors="replace")
            )
            if (target := posixpath.normpath(target)) in ids:
                ids[path] = ids[target]
        return Tree(ids, self._read)

    def _read_object(self, id_: str) -> bytes:
        if (data := self._object(id_)) is None:
            raise Unusable(f"git lacks the object {id_}. Clone the repository again.")
        return data

    def _object(self, name: str) -> bytes | None:
        # It ends when its input closes, so it never outlives us.
        self._objects = objects = self._objects or subprocess.Popen(
            [*self._command, "cat-file", "--batch"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=self._environment,
        )
        assert objects.stdin and objects.stdout
        os.write(objects.stdin.fileno(), f"{name}\n".encode())
        size = objects.stdout.readline().rpartition(b" ")[2].strip()
        return objects.stdout.read(int(size) + 1)[:-1] if size.isdigit() else None


class _Open(threading.local):
    def __init__(self) -> None:
        self.history_of = lru_cache(maxsize=8)(History)


_open = _Open()


def history_of(folder: Path) -> History:
    """This thread's own."""
    return _open.history_of(folder)


def is_remote(source: str) -> bool:
    return bool(_URL.match(source))


def shown_source(source: str) -> str:
    return _CREDENTIALS.sub("", source)


def name_of(source: str) -> str:
    """The last part of its path or URL that says anything."""
    place = source.partition("?")[0] if is_remote(source) else os.path.abspath(source)
    parts = [part.removesuffix(".git") for part in re.split(r"[/:]", place)]
    last = next((part for part in reversed(parts) if part), "")
    return re.sub(r"[^A-Za-z0-9_.-]+", "-", last).strip(".-")[:80] or "repository"


@contextmanager
def local_copy(source: str) -> Iterator[Path]:
    """The folder of a whole repository, which for a URL is a clone that lasts as long as this."""
    try:
        with tempfile.TemporaryDirectory() as clone:
            folder = _cloned(source, clone) if is_remote(source) else Path(source).expanduser()
            _require_whole(folder := folder.resolve())
            with closing(history_of(folder)):
                yield folder
    except FileNotFoundError as error:
        if error.filename != "git":
            raise
        raise UserError("`mine` needs git. Install it, and put it on PATH.") from None
    finally:
        _open.history_of.cache_clear()


def _cloned(url: str, folder: str) -> Path:
    done = subprocess.run(
        ["git", "clone", "--bare", "--quiet", "--", url, folder],
        capture_output=True,
        env={**os.environ, "GIT_TERMINAL_PROMPT": "0"},
    )
    if done.returncode:
        reason = shown_source(done.stderr.decode(errors="replace").strip())
        raise Unusable(f"git can't clone it. Check the URL, or clone it yourself. {reason}")
    return Path(folder)


def _require_whole(folder: Path) -> None:
    if not folder.is_dir():
        raise Unusable("There is no such folder. Give a git repository's folder or URL.")
    if not ((folder / ".git").exists() or (folder / "HEAD").exists()):
        raise Unusable(
            "It is not a git repository. Give the top folder of a clone. "
            "For code with no history, use `generate`."
        )
    history = history_of(folder)
    if history.git("rev-parse", "--is-shallow-repository").strip() == "true":
        raise Unusable("It is a shallow clone. Run `git fetch --unshallow` in it.")
    if not history.git("rev-list", "--max-count=1", "--ignore-missing", "HEAD", "--"):
        raise Unusable("Its current branch has no commits. Check out one that has.")
    if history.git("rev-parse", "--show-object-format").strip() == "sha256":
        raise Unusable("It names objects by SHA-256. Mine a copy that uses SHA-1.")


def _environment(folder: Path) -> dict[str, str]:
    inherited = {k: v for k, v in os.environ.items() if not re.match("GIT_(?!CONFIG|EXEC)", k)}
    return inherited | {
        "GIT_CEILING_DIRECTORIES": str(folder.parent),
        # A partial clone would otherwise fetch, by whatever command its settings name.
        "GIT_NO_LAZY_FETCH": "1",
        "GIT_ALLOW_PROTOCOL": "",
        "GIT_NO_REPLACE_OBJECTS": "1",
        "GIT_GRAFT_FILE": "",
        "GIT_LITERAL_PATHSPECS": "1",
    }


def _is_plain(path: str) -> bool:
    """Git allows names that lead out of a tree, and bytecode may be of another version."""
    parts = path.split("/")
    odd = {"", ".", "..", ".git", "__pycache__"}.intersection(map(str.lower, parts))
    fits = len(path) < 1000 and all(len(part.encode()) < 256 for part in parts)
    return fits and not odd and path.isprintable() and not path.endswith((".pyc", ".so", ".pyd"))
