"""An alert as it is read from its topic, and as Slack shows it."""

import html
from datetime import datetime
from typing import Annotated

import msgspec
from msgspec import Meta

SLACK_CHARACTERS = 3000


class Notice(msgspec.Struct, frozen=True):
    """The fields of an alert's message that delivery needs."""

    id: Annotated[str, Meta(pattern=r"\A[!-~]+\Z")]
    """It goes into headers."""
    expires: Annotated[datetime, Meta(tz=True)]
    audience: str
    rule: str
    server: str
    player: str | None = None
    risk: float | None = None
    action: str | None = None
    reasons: tuple[str, ...] = ()


read_notice = msgspec.json.Decoder(Notice).decode


def slack_body(notice: Notice) -> bytes:
    """Plain text, so that a player's name can neither mention a channel nor hide a link."""
    about = f"{notice.player} on {notice.server}" if notice.player else notice.server
    risk = "" if notice.risk is None else f", churn risk {notice.risk:.0%}"
    lines = [f"{notice.rule}: {about}{risk}", *(f"• {reason}" for reason in notice.reasons)]
    if notice.action:
        lines.append(f"Action: {notice.action}")
    text = html.escape("\n".join(lines)[:SLACK_CHARACTERS], quote=False)
    return msgspec.json.encode({"text": text, "mrkdwn": False, "unfurl_links": False})
