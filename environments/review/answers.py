"""Reads a verdict out of a model's answer."""

import re
from collections.abc import Iterator

from pydantic import ValidationError

from code_review_env.environments.episodes.answers import encodable, json_objects
from code_review_env.models import MAX_COMMENT_CHARS, CodeReviewAction
from code_review_env.tasks.field_types import SEVERITIES

_MARKUP = re.compile(r"[\"“”*`#>]|(?<!\w)['_]|['_](?!\w)")
_SENTENCE = re.compile(r"[^.!?;\n]++\??")
_VERDICT = r"(?P<verdict>flag[_ -]bug|approved?|ignore)\b"
# "Approve" and "ignore" are plain verbs too. As a verdict, one has no object but the change.
_ENDING = (
    r"(?: (?:it|(?:this|the) (?:change|diff|patch|code|pr|one)|this))?"
    r"(?!,? (?:but|if|unless|or|once|only)\b)"
    r"(?= ?(?:$|[,:(){}<\]—–-]|[^\x00-\u2500])| (?:because|since|as|with|severity)\b)"
)
_LABELLED = re.compile(
    rf"(?:action(?:[_ ]type)?|verdict|decision|answer|recommendation) ?(?::|=|is:?) ?"
    rf"(?:to )?{_VERDICT}{_ENDING}"
)
_STATED = re.compile(
    r"(?:^(?:[-+] )?|(?<=[,:—–]) ?|\b(?:so|therefore) |(?=\b(?:i|we)\b))"
    r"(?P<subject>(?:i|we)(?:['’]d|['’]ll| would| will)? "
    r"(?:(?:choose|say|recommend|vote) (?:to )?)?)?"
    rf"{_VERDICT}{_ENDING}"
)
_FLAG = re.compile(r"\bflag_bug\b")
_DOUBT = re.compile(r"\b(?:not|no|never|cannot|or|if|unless|whether)\b|n['’]t\b")
_CONDITIONS = ("or", "if", "unless", "whether")
_LABEL_ON_ITS_OWN_LINE = re.compile(r"(?<=[:=]) ?\n[ \n]*+")
_SEVERITY = re.compile(rf"\b({'|'.join(SEVERITIES)})\b")
_LABELLED_SEVERITY = re.compile(rf"severity ?(?::|=|is|of)? ?{_SEVERITY.pattern}")
_VERDICT_KEYS = ("action_type", "action", "verdict", "decision")


def read_verdict(said: str) -> CodeReviewAction | None:
    return _verdict_from_json(said) or _verdict_from_prose(said)


def _verdict_from_json(text: str) -> CodeReviewAction | None:
    """The last object that is a verdict, since a model may think aloud first."""
    for fields in json_objects(text):
        fields = {str(key).lower(): value for key, value in fields.items()}
        verdict = next((fields[key] for key in _VERDICT_KEYS if key in fields), None)
        if not isinstance(verdict, str):
            continue
        severity = str(fields.get("severity")).strip().lower()
        try:
            return CodeReviewAction.model_validate(
                {
                    "action_type": _action_type(verdict),
                    "severity": severity if severity in SEVERITIES else None,
                    "comment": encodable(str(fields.get("comment") or ""))[:MAX_COMMENT_CHARS],
                }
            )
        except ValidationError:
            continue
    return None


def _verdict_from_prose(text: str) -> CodeReviewAction | None:
    """Only where the text gives exactly one verdict: nothing is guessed."""
    plain = re.sub(r"[^\S\n]+", " ", _MARKUP.sub("", text.lower()))
    plain = _LABEL_ON_ITS_OWN_LINE.sub(" ", plain)
    sentences = [sentence.strip() for sentence in _SENTENCE.findall(plain)]
    words = [found["verdict"] for sentence in sentences for found in _LABELLED.finditer(sentence)]
    verdicts = set(map(_action_type, words or (w for s in sentences for w in _stated_in(s))))
    if len(verdicts) != 1:
        return None
    severities = set(_LABELLED_SEVERITY.findall(plain) or _SEVERITY.findall(plain))
    return CodeReviewAction.model_validate(
        {
            "action_type": verdicts.pop(),
            "severity": severities.pop() if len(severities) == 1 else None,
            "comment": text.strip()[:MAX_COMMENT_CHARS],
        }
    )


def _stated_in(sentence: str) -> Iterator[str]:
    if sentence.endswith("?") or "|" in sentence:
        return
    doubt = _DOUBT.search(sentence)
    for found in _STATED.finditer(sentence):
        # After a comma, a bare verb may be one of a list: "it may crash, ignore it, ...".
        stands_alone = found.start() == 0 or found["subject"] or found.end() == len(sentence)
        conditional = doubt and doubt.start() < found.start() and doubt[0] in _CONDITIONS
        if stands_alone and not conditional:
            yield found["verdict"]
    if not doubt and _FLAG.search(sentence):
        yield "flag_bug"


def _action_type(word: str) -> str:
    return re.sub("[ -]", "_", word.strip().lower()).replace("approved", "approve")
