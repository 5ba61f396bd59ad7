"""A package index in a folder, with wheels that the test makes."""

import zipfile
from collections import defaultdict


class Index:
    def __init__(self, folder):
        self.folder, self._links = folder, defaultdict(list)

    @property
    def url(self):
        return self.folder.as_uri()

    def add(self, pin, day, needs=(), files=None, tag="py3-none-any"):
        """With no `tag` it has only a source archive, and with no `day` no date."""
        name, version = pin.split("==")
        stem = f"{name.replace('-', '_')}-{version}"
        path = self.folder / name / (f"{stem}-{tag}.whl" if tag else f"{stem}.zip")
        path.parent.mkdir(parents=True, exist_ok=True)
        fields = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
        files = {
            **(files or {f"{name.replace('-', '_')}/__init__.py": f"VERSION = {version!r}\n"}),
            f"{stem}.dist-info/METADATA": "\n".join(
                [*fields, *(f"Requires-Dist: {need}" for need in needs), ""]
            ),
            f"{stem}.dist-info/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
        }
        record = f"{stem}.dist-info/RECORD"
        files[record] = "".join(f"{p},,{len(t)}\n" for p, t in files.items()) + f"{record},,\n"
        with zipfile.ZipFile(path, "w") as archive:
            for inner, text in files.items():
                archive.writestr(inner, text)
        date = f' data-upload-time="{day}T00:00:00Z"' if day else ""
        self._links[name].append(f'<a href="{path.name}"{date}>{path.name}</a>')
        (path.parent / "index.html").write_text("\n".join(self._links[name]))
