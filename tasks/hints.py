"""What a pattern scan sees in a diff. It never sees the label, so safe code trips it too."""

import re

# A hint needs one of its words, which is quick to look for, and then its pattern if it has one.
_RULES: dict[str, tuple[tuple[str, ...], str]] = {
    "sql_concat": (
        ("select ", "insert ", "update ", "delete from"),
        r"""\bf["']|["'] *[+%]|\.format\(""",
    ),
    "ssrf": (("requests.", "urlopen", "httpx.", "fetch("), ""),
    "string_credential": (
        ("password", "secret", "key", "token"),
        r"""(password|secret|key|token)\w* = b?["']""",
    ),
    "password_handling": (("password", "passwd"), ""),
    "secret_comparison": (
        ("compare_digest", "hmac", "token", "secret", "signature", "key"),
        r"compare_digest|(token|secret|signature|digest|_key)\w*(\(\))? [=!]=",
    ),
    "token_decoding": (("jwt", "b64decode"), ""),
    "object_loading": (("pickle", "marshal", "yaml.load", "json.loads"), ""),
    "dynamic_code": (("eval(", "exec("), ""),
    "process_call": (("subprocess", "os.system", "shell="), ""),
    "regex_use": (("re.",), r"\bre\.(compile|match|fullmatch|search|sub|findall)\("),
    "file_path": (("open(", "path.join", "normpath", "send_file"), ""),
    "redirect_call": (("redirect", "location"), r"""redirect|["']location"""),
    "markup_output": (("</",), ""),
    "log_call": (("log",), r"\blog\w*\.\w+\("),
    "random_use": (("random", "secrets."), ""),
    "thread_use": (("thread", "lock"), r"thread|\b_?lock\b"),
    "bulk_fields": (("__all__", "setattr(", ".update("), ""),
    "request_input": (("request.", "request["), ""),
    "index_arithmetic": (("+ 1]", "- 1]"), ""),
    "division_op": ((" / ", " // "), ""),
}
HINTS = tuple(_RULES)
_PATTERNS = {name: re.compile(pattern) for name, (_, pattern) in _RULES.items()}
_AUTH_WORDS = ("auth", "login", "password", "token", "session", "jwt", "permission", "credential")
_TEST = re.compile(r"\n\+(?:\+\+ \S*\btests?[_/]|\s*def test_)")


def risk_hints(diff: str) -> list[str]:
    text = diff.lower()
    hints = []
    for name, (words, _) in _RULES.items():
        for word in words:
            if word in text:
                if _PATTERNS[name].search(text):
                    hints.append(name)
                break
    return hints


def has_tests(diff: str) -> bool:
    return "test" in diff and bool(_TEST.search(diff))


def touches_auth(diff: str) -> bool:
    text = diff.lower()
    return any(word in text for word in _AUTH_WORDS)
