"""Runs in the sandbox: loads a diff's files as modules, and makes their names global."""


def _load(files: dict[str, str]) -> list[str]:
    """The first file's names win. Returns the later files that need a module which isn't there."""
    import sys
    from importlib import import_module
    from importlib.machinery import ModuleSpec
    from types import ModuleType

    paths = {p[:-3].removesuffix("/__init__").strip("./").replace("/", "."): p for p in files}

    def path_of(name: str) -> str | None:
        # Any folder may be on the import path, as `src` often is.
        return paths.get(name) or next((paths[n] for n in paths if n.endswith(f".{name}")), None)

    class Files:
        def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
            is_package = any(f".{name}." in f".{other}" for other in paths)
            if not (is_package or path_of(name)):
                return None
            is_package = is_package or (path_of(name) or "").endswith("__init__.py")
            return ModuleSpec(name, self, is_package=is_package)  # type: ignore[arg-type]

        def create_module(self, spec: ModuleSpec) -> None:
            return None

        def exec_module(self, module: ModuleType) -> None:
            if path := path_of(module.__name__):
                exec(compile(files[path].removeprefix("\ufeff"), path, "exec"), vars(module))

    sys.meta_path.insert(0, Files())
    names: dict[str, object] = {}
    left_out = []
    for number, (name, path) in enumerate(paths.items()):
        try:
            if name in sys.modules and not hasattr(sys.modules[name].__loader__, "find_spec"):
                del sys.modules[name]  # a standard module of the same name
            names = vars(import_module(name)) | names
        except ModuleNotFoundError:
            if number == 0:
                raise
            left_out.append(path)
    globals().update({name: value for name, value in names.items() if name[:2] != "__"})
    return left_out
