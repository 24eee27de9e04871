"""Settings. Each comes from a flag, else from its `PLYMILL_` variable, else from its default."""

import os
import re
import secrets
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import platformdirs
from pydantic import (
    Field,
    IPvAnyNetwork,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from plymill.model.choices import PresetName
from plymill.model.errors import SetupError

PREFIX = "PLYMILL_"
LEDGER_FILE = "ledger.sqlite"
PRIVATE_REDIS_FILE = "redis.url"
FLOWER_LOGIN_FILE = "flower.login"

_THOUSANDS = re.compile(r"[0-9]{1,3}(,[0-9]{3})+")

AnySettings = TypeVar("AnySettings", bound=BaseSettings)


class Variables(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    @field_validator("*", mode="before")
    @classmethod
    def _as_meant(cls, value: object, field: ValidationInfo) -> object:
        """Take `500,000` and `INFO` as people write them."""
        name = field.field_name or ""
        if isinstance(value, str) and name.startswith("max_") and _THOUSANDS.fullmatch(value):
            return value.replace(",", "")
        return value.lower() if isinstance(value, str) and name.startswith("log_") else value


class Settings(Variables):
    data_dir: Path = Field(default_factory=lambda: platformdirs.user_data_path("plymill"))
    database_url: str | None = None
    redis_url: str | None = None
    engine: str | None = None
    #: Where engines are pinned: `auto`, `none`, or a list such as `0-3,8`.
    cpus: str = "auto"
    #: Folders of endgame tables, separated as in PATH. They serve position analysis alone.
    syzygy: str | None = None
    server: str | None = None
    api_key: str | None = None
    #: user:password
    flower_login: str | None = Field(None, pattern="^[^:]+:.+$")
    #: Where browsers find Flower, for the link on the home page.
    flower_url: str | None = Field(None, pattern="^https?://")
    log_format: Literal["text", "json"] = "text"
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @field_validator("data_dir")
    @classmethod
    def _absolute(cls, path: Path) -> Path:
        return path.expanduser().absolute()

    def data_file(self, name: str) -> Path:
        """Return where *name* lives in the data folder, which is made if need be."""
        try:
            self.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not os.access(self.data_dir, os.W_OK):
                raise PermissionError(None, "It cannot be written to")
        except OSError as error:
            raise SetupError(
                f"Cannot use {self.data_dir} as the data folder: {error.strerror}. "
                "Choose another with --data-dir."
            ) from error
        return self.data_dir / name

    def ledger_url(self) -> str:
        return self.database_url or f"sqlite:///{self.data_file(LEDGER_FILE)}"

    def required_redis_url(self) -> str:
        """Return the Redis that is set, or else that of a `plymill up` on this data folder."""
        if self.redis_url:
            return self.redis_url
        try:
            return (self.data_dir / PRIVATE_REDIS_FILE).read_text()
        except OSError:
            raise SetupError(
                "No Redis is set. Give PLYMILL_REDIS_URL or --redis-url, "
                "or run `plymill up`, which starts its own."
            ) from None

    def required_flower_login(self) -> str:
        """Return the login that is set, or one that is made once and kept in the data folder."""
        if self.flower_login:
            return self.flower_login
        if not self.data_file(FLOWER_LOGIN_FILE).exists():
            self.write_secret(FLOWER_LOGIN_FILE, f"plymill:{secrets.token_hex(12)}")
        return self.data_file(FLOWER_LOGIN_FILE).read_text().strip()

    def write_secret(self, name: str, text: str) -> Path:
        """Write a file in the data folder that only this user can read."""
        path = self.data_file(name)
        path.unlink(missing_ok=True)
        path.touch(mode=0o600, exist_ok=False)
        path.write_text(text)
        return path

    def as_variables(self) -> dict[str, str]:
        """Return the variables that hand these settings on to a child process."""
        values = self.model_dump(exclude_none=True)
        return {f"{PREFIX}{name.upper()}": str(value) for name, value in values.items()}


class Policy(Variables):
    """What an operator allows the senders of a cluster, and how long it keeps their data."""

    #: Does not start on loopback either until there is a key.
    require_key: bool = False
    max_pending_games: PositiveInt = 500_000
    max_unread_uploads: PositiveInt = 10
    max_score_bytes: PositiveInt = 16 << 20
    max_depth: PositiveInt = 24
    max_nodes: PositiveInt = 10_000_000
    presets: Annotated[tuple[PresetName, ...], NoDecode] = tuple(PresetName)
    #: Private networks that webhooks may be sent to.
    webhook_networks: Annotated[tuple[IPvAnyNetwork, ...], NoDecode] = ()
    retention_days: PositiveFloat | None = None
    max_cached_units: NonNegativeInt = 2_000_000

    @field_validator("presets", "webhook_networks", mode="before")
    @classmethod
    def _split(cls, value: object) -> object:
        return value.replace(",", " ").split() if isinstance(value, str) else value


class SiteSettings(Variables):
    #: How a site can reach the user. It goes into the User-Agent.
    contact: str | None = Field(None, pattern=r"^[ -~]{1,200}$")


def load(kind: type[AnySettings], **flags: Any) -> AnySettings:
    """Return settings of this *kind*. Flags that were not given are None."""
    try:
        return kind(**{name: value for name, value in flags.items() if value is not None})
    except ValidationError as error:
        first = error.errors()[0]
        raise SetupError(f"{PREFIX}{str(first['loc'][0]).upper()}: {first['msg']}.") from error
