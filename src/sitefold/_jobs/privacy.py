"""Limits a job to the state's public rows and those of its own login."""

from collections.abc import Iterable

from sitefold._crawl.context import Context
from sitefold._mirror.manifest import Secrecy, secrecy_of
from sitefold._model.page import Page
from sitefold._model.urls import cited_url
from sitefold._store.logins import PUBLIC, UNKNOWN


def secrecy_of_build(context: Context) -> Secrecy:
    return secrecy_of(context.has_credentials, context.settings.output.public)


def forget_other_logins(
    context: Context, *, output_took_a_login: bool, public_pages: Iterable[Page] = ()
) -> None:
    """`public_pages` are those of a mirror that took no login."""
    store = context.store
    stored, trusted = store.logins.all(), {PUBLIC, store.login}
    if store.login and output_took_a_login:
        # A renewed cookie inherits the last one's rows, so that a page that fails keeps its copy.
        trusted.add(store.meta("last login", str) or UNKNOWN)
    if context.is_folder:
        # A folder's build uses a stored row only for a file that the folder still has.
        trusted.add(UNKNOWN)
    with store.transaction():
        if UNKNOWN in stored - trusted:
            store.logins.declare_public((cited_url(p.url), p.provenance) for p in public_pages)
        for login in stored - trusted:
            store.logins.forget(login)
            store.put_meta("has gaps", True)
        store.logins.add(store.login)
