"""Conditional requests: whether a stored response is still current."""

import re
from datetime import UTC, datetime, timedelta

from msgspec import msgpack

from sitefold._formats.signals import USAGE_FIELDS
from sitefold._model.snapshot import Snapshot, Validator
from sitefold._model.text import content_hash

_DIRECTIVES = ("x-robots-tag", "refresh", *USAGE_FIELDS)
# A server that is sent a date says 304 for any older file too, so a rollback would never be seen.
_LONGEST_TRUST = timedelta(days=7)
# Apache marks the ETag of a body that it compresses, and then knows only the unmarked one.
_CODING_MARK = re.compile(r'-(?:gzip|br|zstd)(?="$)')


def validator_of(reply: Snapshot) -> Validator:
    headers = reply.headers
    modified = headers.get("last-modified")
    around = content_hash(msgpack.encode(reply.surroundings)) if reply.surroundings else ""
    return Validator(
        url=reply.url,
        etag=_one(headers.get("etag")),
        # A file that was written in the second of the response may change again within it.
        last_modified=_one(modified) if modified != headers.get("date") else None,
        digest=f"{content_hash(reply.body)} {reply.content_type} {headers.get('link', '')}{around}",
        directives=_directives(reply),
        read_on=reply.fetched_at[:10],
    )


def conditions(known: Validator) -> dict[str, str]:
    """The If-None-Match or If-Modified-Since header. None once a week, to force a full read."""
    if known.read_on <= (datetime.now(UTC) - _LONGEST_TRUST).date().isoformat():
        return {}
    if known.etag:
        tags = dict.fromkeys((_CODING_MARK.sub("", known.etag), known.etag))
        return {"If-None-Match": ", ".join(tags)}
    return {"If-Modified-Since": known.last_modified} if known.last_modified else {}


def missing(url: str) -> Validator:
    """A validator that matches no response."""
    return Validator(url, None, None, "")


def rendered(url: str, dom: Snapshot) -> Validator:
    """Scripts fetch a page's text from elsewhere, so no response proves it unchanged."""
    return Validator(url, None, None, f"rendered {content_hash(dom.body)}")


def renewed(known: Validator, reply: Snapshot) -> Validator | None:
    """The validator to keep if the reply shows that nothing changed."""
    if reply.url != known.url or _directives(reply) != known.directives:
        return None
    if reply.status == 304:
        return known if _is_about(known, reply) else None
    fresh = validator_of(reply)
    return fresh._replace(offers=known.offers) if fresh.digest == known.digest else None


def _is_about(known: Validator, reply: Snapshot) -> bool:
    """Whether a 304's ETag or date, if it has one, is that of the stored version."""
    if known.etag and (etag := reply.headers.get("etag")):
        return _version(etag) == _version(known.etag)
    modified = reply.headers.get("last-modified")
    return not (known.last_modified and modified) or modified == known.last_modified


def _version(etag: str) -> str:
    return _CODING_MARK.sub("", etag).removeprefix("W/")


def _directives(reply: Snapshot) -> str:
    return "\n".join(reply.headers[name] for name in _DIRECTIVES if name in reply.headers)


def _one(value: str | None) -> str | None:
    """The value, unless the header was repeated or has a control character."""
    return value if value and value.isprintable() else None
