"""Everything an operator can set. Each field is read from KGMODELS_<NAME> in the environment."""

from pathlib import Path

from platformdirs import user_data_path
from pydantic import (
    Field,
    HttpUrl,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationInfo,
    field_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict

from kgmodels.host import host_memory

MIB = 2**20
GIB = 2**30


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="KGMODELS_", env_ignore_empty=True, hide_input_in_errors=True
    )

    home: Path = Field(default_factory=lambda: user_data_path("kgmodels"))
    database_url: SecretStr | None = None
    broker_url: SecretStr | None = None

    token: SecretStr | None = Field(default=None, min_length=16)
    require_token: bool | None = None
    """None requires one from the time that the first is made."""

    benchmark_mirror: str | None = None

    webhooks: SecretStr | None = None
    """Addresses, with commas or spaces between them."""
    webhook_secret: SecretStr | None = Field(default=None, min_length=16, validate_default=True)
    webhook_actions: str = (
        "run.succeeded run.failed run.cancelled sweep.succeeded sweep.failed sweep.cancelled "
        "alias.* retraining.*"
    )

    lease_seconds: PositiveFloat = 30
    checkpoint_seconds: PositiveFloat = 60
    hang_seconds: PositiveFloat = 3600

    max_upload_bytes: PositiveInt = 2 * GIB
    max_read_bytes: PositiveInt = Field(default_factory=lambda: host_memory() // 2)
    max_read_seconds: PositiveFloat = 600
    max_request_bytes: PositiveInt = 4 * MIB
    max_name_length: PositiveInt = 2000
    max_k: PositiveInt = 100_000
    max_batch_size: PositiveInt = 10_000
    max_discoveries: PositiveInt = 1_000_000
    max_page_size: PositiveInt = 1000
    max_queue_length: PositiveInt = 10_000
    cache_bytes: PositiveInt = 4 * GIB

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().resolve()

    @field_validator("webhooks")
    @classmethod
    def _http_addresses(cls, webhooks: SecretStr | None) -> SecretStr | None:
        for address in _addresses(webhooks):
            HttpUrl(address)
        return webhooks

    @field_validator("webhook_secret")
    @classmethod
    def _given_with_webhooks(
        cls, secret: SecretStr | None, info: ValidationInfo
    ) -> SecretStr | None:
        if info.data.get("webhooks") and not secret:
            raise ValueError("webhooks are signed with it, so set it to 16 characters or more")
        return secret

    @property
    def webhook_addresses(self) -> list[str]:
        return _addresses(self.webhooks)

    def private_file(self, name: str) -> Path:
        """A path in the data folder, which only its owner may enter."""
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not any(self.home.iterdir()):  # A folder with other uses, such as /tmp, stays as it is.
            self.home.chmod(0o700)
        return self.home / name


def _addresses(webhooks: SecretStr | None) -> list[str]:
    text = webhooks.get_secret_value() if webhooks else ""
    return list(dict.fromkeys(text.replace(",", " ").split()))
