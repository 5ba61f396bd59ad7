"""What an operator can set. Each field is also the variable CODE_REVIEW_ENV_<FIELD>."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt, SecretStr, ValidationError
from pydantic_settings import (
    BaseSettings,
    EnvSettingsSource,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
)

from code_review_env.errors import UserError, describe_field, quoted
from code_review_env.registry import DEFAULT_ENV
from code_review_env.tasks.field_types import EnvName, Folded

PREFIX = "CODE_REVIEW_ENV_"


def _split_paths(value: object) -> object:
    if not isinstance(value, str):
        return value
    # A URL has colons of its own, so it ends only at a comma or at the next URL.
    apart = re.escape(os.pathsep)
    places = re.findall(rf"\s*\w[\w+.-]*://(?:(?!{apart}\w+://)[^,])*|[^,{apart}]+", value)
    return [place.strip() for place in places if place.strip()]


def _origins(value: Any) -> list[str]:
    """As browsers spell them: in lower case, with no path and no default port."""
    origins = []
    for given in value.replace(",", " ").split() if isinstance(value, str) else value:
        origin = given.lower().removesuffix("/")
        if not re.fullmatch(r"\*|[a-z][a-z\d+.-]*://[^/?#@*\s]+", origin):
            raise ValueError(f"{quoted(given)} is not an origin, such as https://example.com, or *")
        origins.append(re.sub(r"^(http://.*):80$|^(https://.*):443$", r"\1\2", origin))
    return origins


def _not_blank(token: object) -> object:
    if isinstance(token, str) and not token.strip():
        raise ValueError("it is blank, and would let everyone in")
    return token


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        frozen=True,
        env_prefix=PREFIX,
        env_ignore_empty=True,
        enable_decoding=False,
        validate_default=False,
    )

    host: str = "127.0.0.1"
    port: int = Field(default=7860, ge=0, le=65535)
    second_port: int | None = Field(default=None, ge=1, le=65535)
    packs: Annotated[tuple[str, ...], BeforeValidator(_split_paths)] = ()
    default: Annotated[EnvName, Folded] = DEFAULT_ENV
    token: Annotated[SecretStr | None, BeforeValidator(_not_blank)] = None
    disputes: Path | None = None
    max_sessions: PositiveInt = 2048
    max_queue: PositiveInt = 4096
    max_batch: PositiveInt = 1024
    max_message_bytes: PositiveInt = 4 << 20
    idle_seconds: PositiveFloat = 3600
    allowed_origins: Annotated[tuple[str, ...], BeforeValidator(_origins)] = ()

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        *others: Any,
        **named_others: Any,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        """Only `load` reads the environment, so `Settings(...)` means the same everywhere."""
        return (init_settings,)

    @classmethod
    def load(cls, **flags: Any) -> Self:
        """From the environment, where a flag isn't given."""
        values: dict[str, Any] = {"port": os.environ["PORT"]} if os.environ.get("PORT") else {}
        values |= EnvSettingsSource(cls)()
        values |= {name: value for name, value in flags.items() if value is not None}
        try:
            return cls(**values)
        except ValidationError as error:
            problem = error.errors()[0]
            variable = PREFIX + str(problem["loc"][0]).upper()
            raise UserError(f"Bad setting {describe_field(problem)} (see {variable}).") from None
