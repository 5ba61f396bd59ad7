"""Parts a model's thinking from its answer."""

import re
from collections.abc import Iterable

from code_review_env.environments.episodes.reading.blocks import code_blocks, is_program
from code_review_env.environments.episodes.reading.json_objects import located_objects

_NAME = r"(?:seed:)?think|thinking|thoughts?|reasoning|scratchpad"
_TAG = re.compile(
    rf"(?P<opens><(?:{_NAME})>|(?<![\w\])])\[(?:think|thinking)\]|◁think▷"
    r"|<\|begin_of_thought\|>|<\|channel\|>analysis)"
    rf"|</(?:{_NAME})>|\[/(?:think|thinking)\]|◁/think▷"
    r"|<\|end_of_thought\|>|<\|channel\|>final<\|message\|>",
    re.IGNORECASE,
)
_FAMILY = re.compile("thinking|think|thought|reasoning|scratchpad|channel")
_QUOTATION = re.compile(
    r'"[^"\n]*+"|(?<!`)`[^`\n]++`(?!`)'
    r"|(?<!\w)'[^'\n]*+'(?!\w)"
    r"|(?<=  )# [^\n]*+"  # a comment in code
)


def without_thinking(text: str) -> str:
    """Thinking that never closes runs to the end. A tag in JSON or in a program is only text."""
    if not _TAG.search(text) or (not _TAG.match(text.lstrip()) and is_program(text)):
        return text
    objects = [(found.start, found.end) for found in located_objects(text)]
    in_data = _mask(text, objects)
    in_code = _tags_in_programs(text)
    quoted = _mask(text, (quotation.span() for quotation in _QUOTATION.finditer(text)))
    kept: list[str] = []
    position, open_family = 0, None
    for number, tag in enumerate(_TAG.finditer(text)):
        start, end = tag.span()
        if (
            in_data[start]
            or number in in_code
            or text[start - 1 : start] == text[end : end + 1] == "`"
        ):
            continue
        family = _FAMILY.findall(tag[0].lower())[0].removesuffix("ing")
        if open_family:
            if not tag["opens"] and family == open_family:
                position, open_family = end, None
        elif quoted[start]:
            continue
        elif tag["opens"]:
            kept.append(text[position:start])
            open_family = family
        else:  # the chat template opened it, in the prompt
            kept, position = [], end
    return "\n".join(filter(None, kept if open_family else [*kept, text[position:]]))


def _tags_in_programs(text: str) -> set[int]:
    """Each tag is given its number, to be known again inside a block."""
    numbers = iter(range(len(text)))
    numbered = _TAG.sub(lambda _: f"<tag ¤{next(numbers)}¤>", text.replace("¤", "_"))
    programs = (block.code for block in code_blocks(numbered) if is_program(block.code))
    return {int(number) for code in programs for number in re.findall(r"¤(\d+)¤", code)}


def _mask(text: str, spans: Iterable[tuple[int, int]]) -> bytearray:
    mask = bytearray(len(text))
    for start, end in spans:
        mask[start:end] = b"\1" * (end - start)
    return mask
