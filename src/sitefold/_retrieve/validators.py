"""Whether a stored response still stands."""

from sitefold._formats.signals import USAGE_FIELDS
from sitefold._model.snapshot import Snapshot, Validator
from sitefold._model.text import content_hash

_DIRECTIVES = ("x-robots-tag", *USAGE_FIELDS)


def validator_of(reply: Snapshot) -> Validator:
    headers = reply.headers
    modified = headers.get("last-modified")
    return Validator(
        url=reply.url,
        etag=_one(headers.get("etag")),
        # A file that was written in the second of the response may change again within it.
        last_modified=_one(modified) if modified != headers.get("date") else None,
        digest=f"{content_hash(reply.body)} {reply.content_type} {headers.get('link', '')}",
        directives=_directives(reply),
    )


def never_stands(url: str) -> Validator:
    """For a response that was missing, or whose text scripts fetched from elsewhere."""
    return Validator(url, None, None, "")


def renewed(known: Validator, reply: Snapshot) -> Validator | None:
    """The validator to keep if the reply shows that nothing changed."""
    if reply.url != known.url or _directives(reply) != known.directives:
        return None
    if reply.status == 304:
        return known
    fresh = validator_of(reply)
    return fresh._replace(offers=known.offers) if fresh.digest == known.digest else None


def _directives(reply: Snapshot) -> str:
    return "\n".join(reply.headers[name] for name in _DIRECTIVES if name in reply.headers)


def _one(value: str | None) -> str | None:
    """A header that can be sent back: one that was not repeated and holds no control."""
    return value if value and value.isprintable() else None
