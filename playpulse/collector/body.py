"""A request's records, read within the limits."""

import asyncio
import gzip
import io
import zlib
from itertools import islice

from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect

from schemas.errors import Rejected
from schemas.settings.collector import CollectorSettings
from streams.logs.messages import MessageFormat


async def read_records(
    request: Request, form: MessageFormat, limits: CollectorSettings
) -> list[bytes]:
    encoding = request.headers.get("content-encoding", "identity").strip().lower()
    if encoding not in ("identity", "gzip", "x-gzip"):
        raise HTTPException(415, "Content-Encoding must be gzip, or absent")
    body = await _receive(request, limits)
    return await asyncio.to_thread(_records, body, encoding != "identity", form, limits)


def _records(
    body: bytes, packed: bool, form: MessageFormat, limits: CollectorSettings
) -> list[bytes]:
    if packed:
        body = _unpack(body, limits.max_body_bytes)
    elif body.startswith(b"\x1f\x8b"):
        raise HTTPException(415, "the body is packed: add the header Content-Encoding: gzip")
    try:
        records = list(islice(form.cut(body), limits.max_events + 1))
    except Rejected as why:
        raise HTTPException(400, str(why)) from None
    if len(records) > limits.max_events:
        raise HTTPException(413, f"over {limits.max_events:,} records: send fewer at a time")
    return records


async def _receive(request: Request, limits: CollectorSettings) -> bytes:
    limit, body = limits.max_body_bytes, bytearray()
    if int(request.headers.get("content-length", 0)) > limit:
        raise _too_large(limit)
    try:
        async with asyncio.timeout(limits.body_seconds):
            async for part in request.stream():
                body += part
                if len(body) > limit:
                    raise _too_large(limit)
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, f"the body took over {limits.body_seconds:g} s") from None
    return bytes(body)


def _unpack(body: bytes, limit: int) -> bytes:
    try:
        unpacked = gzip.GzipFile(fileobj=io.BytesIO(body)).read(limit + 1)
    except (OSError, EOFError, zlib.error):
        raise HTTPException(400, "the body is not gzip, or is cut short") from None
    if len(unpacked) > limit:
        raise _too_large(limit)
    return unpacked


def _too_large(limit: int) -> HTTPException:
    return HTTPException(413, f"the body is over {limit:,} bytes, as sent or unpacked: send less")
