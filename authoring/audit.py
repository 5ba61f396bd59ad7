"""What a pack pays to policies that don't understand code, beside what it pays the oracle."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from code_review_env.environments import spec_of, specs
from code_review_env.environments.blind.auditing import Row
from code_review_env.tasks import Entry, Pack
from code_review_env.tasks.field_types import DIFFICULTIES

__all__ = ["Row", "as_json", "as_table", "audit_pack", "blind_floor"]


def audit_pack(pack: Pack) -> Iterator[Row]:
    for spec in specs():
        if pack.select(spec.name):
            yield from spec.audit(pack)


def blind_floor(pack: Pack, entries: Sequence[Entry]) -> tuple[str, float]:
    """The best blind policy on these tasks of one environment, and its mean train payment."""
    return spec_of(entries[0].env).blind_floor(entries)


def as_json(pack: Pack, rows: Sequence[Row]) -> dict[str, Any]:
    return {
        "pack": pack.name,
        "digest": pack.digest,
        "passed": not any(row.too_good for row in rows),
        "policies": [{**asdict(row), "too_good": row.too_good} for row in rows],
    }


def as_table(pack: Pack, rows: Sequence[Row]) -> str:
    columns = (*DIFFICULTIES, "all")
    lines, heading = [], ""
    for row in rows:
        if heading != (heading := f"{row.env}: {row.measure}"):
            lines += ["", f"{heading:34}{'n':>6}{''.join(f'{c:>8}' for c in (*columns, 'limit'))}"]
        cells = (*map(row.scores.get, columns), row.limit)
        numbers = "".join(f"{'-':>8}" if cell is None else f"{cell:8.3f}" for cell in cells)
        remark = "  TOO GOOD" if row.too_good else "  may be chance" * row.over_limit
        lines.append(f"  {row.policy:32}{row.tasks:6}{numbers}{remark}")
    count = sum(row.too_good for row in rows)
    who = f"{count} blind policies do" if count > 1 else f"{count or 'No'} blind policy does"
    return "\n".join([*lines[1:], "", f"{who} too well on {pack.name} (digest {pack.digest})."])
