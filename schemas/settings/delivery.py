"""Settings of webhook delivery."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from schemas.fields import doc
from schemas.settings.section import Section

Name = Annotated[str, Meta(pattern=r"\A[A-Za-z0-9_-]+\Z", max_length=40)]
# Messages quote it, so a secret that is put here by mistake must not fit.
Variable = Annotated[str, Meta(pattern=r"\A[A-Z_][A-Z0-9_]*\Z")]
Seconds = Annotated[float, Meta(ge=0.01, le=300)]


class Endpoint(Section, frozen=True):
    enabled: Annotated[bool, doc("Whether alerts are sent to it")] = True
    url: Annotated[str, doc("Where alerts are posted. It is treated as a secret")] = ""
    url_env: Annotated[Variable | None, doc("Or the environment variable that holds it")] = None
    secret: Annotated[
        str, doc("The signing key, as `whsec_` and base64. Separate several by spaces")
    ] = ""
    secret_env: Annotated[Variable | None, doc("Or the environment variable that holds it")] = None
    format: Annotated[
        Literal["json", "slack"], doc("The alert as on its topic, or as a message for Slack")
    ] = "json"
    audience: Annotated[Literal["all", "player", "operator"], doc("Whose alerts it takes")] = "all"
    rules: Annotated[tuple[str, ...], doc("The rules whose alerts it takes. Empty means all")] = ()
    timeout_seconds: Annotated[Seconds, doc("The longest wait for an answer")] = 15
    attempts: Annotated[
        int, Meta(ge=1, le=1000), doc("Requests for one alert, before it is a dead letter")
    ] = 15
    retry_seconds: Annotated[
        Seconds, doc("The wait after a first failure. It doubles with each, up to 5 minutes")
    ] = 1
    concurrency: Annotated[
        int, Meta(ge=1, le=100), doc("Requests that one worker may have open to it")
    ] = 8

    def __repr__(self) -> str:
        """Leaves out the URL and the secret."""
        return f"Endpoint(format={self.format!r}, audience={self.audience!r}, ...)"


class DeliverySettings(Section, frozen=True):
    endpoints: Annotated[dict[Name, Endpoint], doc("Webhook endpoints by name")] = msgspec.field(
        default_factory=dict
    )
