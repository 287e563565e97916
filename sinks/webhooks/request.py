"""One attempt at an endpoint, and when to make the next."""

import os
import random
import time
from email.utils import mktime_tz, parsedate_tz
from typing import NamedTuple

import aiohttp

from sinks.webhooks.target import Target

LONGEST_BACKOFF_SECONDS = 300
LONGEST_RETRY_AFTER_SECONDS = 3600
FINAL_STATUSES = (400, 410, 413, 422)
"""The same body would be refused again. A 401 or a 404 may end with the receiver's next release."""


class Failure(NamedTuple):
    why: str
    """Never the library's words or the receiver's, since either may repeat the URL."""
    final: bool = False
    retry_after: float = 0


def new_session(target: Target) -> aiohttp.ClientSession:
    timeout = aiohttp.ClientTimeout(total=target.endpoint.timeout_seconds)
    return aiohttp.ClientSession(timeout=timeout, cookie_jar=aiohttp.DummyCookieJar())


async def post(
    session: aiohttp.ClientSession, target: Target, alert: str, body: bytes
) -> Failure | None:
    """None if the endpoint took it. The answer's body is not read, so it can be of any size."""
    headers = target.headers(alert, body, int(time.time()))
    try:
        async with session.post(
            target.url, data=body, headers=headers, allow_redirects=False
        ) as answer:
            status, wait = answer.status, answer.headers.get("retry-after", "")
    except TimeoutError:
        return Failure(f"no answer within {target.endpoint.timeout_seconds:g} s")
    except aiohttp.ClientConnectorDNSError:
        return Failure("its host name was not found")
    except aiohttp.ClientSSLError:
        return Failure("TLS failed: is its certificate valid and trusted?")
    except aiohttp.ClientConnectorError as error:
        return Failure(f"cannot connect: {os.strerror(error.errno or 0)}")
    except (aiohttp.ClientError, ValueError) as error:
        return Failure(f"no valid answer ({type(error).__name__})")
    if 200 <= status < 300:
        return None
    note = ": redirects are not followed" if 300 <= status < 400 else ""
    return Failure(f"HTTP {status}{note}", status in FINAL_STATUSES, retry_after(wait, time.time()))


def retry_after(header: str, now: float) -> float:
    """The seconds that a `Retry-After` asks for, or 0 if it makes no sense.

    >>> retry_after("120", 0), retry_after("Thu, 01 Jan 1970 00:01:00 GMT", 15)
    (120.0, 45)
    """
    try:
        seconds = mktime_tz(date) - now if (date := parsedate_tz(header)) else float(header)
    except (ValueError, OverflowError):
        return 0
    return min(seconds, LONGEST_RETRY_AFTER_SECONDS) if seconds > 0 else 0


def backoff(first_seconds: float, failures: int) -> float:
    """Up to a quarter is added by chance, so that alerts that failed together part."""
    seconds = min(first_seconds * 2.0 ** (failures - 1), LONGEST_BACKOFF_SECONDS)
    return seconds * random.uniform(1, 1.25)
