"""Where a pull request's defect comes from."""

from typing import Literal, get_args

from code_review_env.errors import UserError, unknown

RealOrigin = Literal["regression", "introduced", "found"]
PlantedOrigin = Literal["injected", "omitted"]
Origin = Literal[RealOrigin, PlantedOrigin]
OriginOrKind = Literal["real", "planted", Origin]

REAL, PLANTED = frozenset(get_args(RealOrigin)), frozenset(get_args(PlantedOrigin))


def origins_meant_by(word: str) -> frozenset[str]:
    if (folded := word.strip().lower()) not in get_args(OriginOrKind):
        raise UserError(unknown("origin", word, get_args(OriginOrKind)))
    return {"real": REAL, "planted": PLANTED}.get(folded, frozenset({folded}))
