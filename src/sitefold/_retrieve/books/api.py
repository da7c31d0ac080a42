"""The book of an OpenAPI description, named directly or found behind its viewer."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import quote

from sitefold._extract.kinds.openapi.pages import Api, ApiPage, api_pages
from sitefold._extract.limits import MAX_API_CHARACTERS, MAX_API_FILES, enforce
from sitefold._extract.read.viewers import ApiViewer, api_named_in
from sitefold._formats.markdown import escape_inline, link_destination
from sitefold._model.errors import PageError, PolicyError
from sitefold._model.navigation import MenuItem
from sitefold._model.reasons import FAILURES, Reason
from sitefold._model.surroundings import Contents
from sitefold._model.urls import matches_target
from sitefold._model.work import Notify, Runner
from sitefold._retrieve.books.book import Files, book_page, no_such_page
from sitefold._retrieve.policy.gate import Answer

_MOST_APIS = 100
_FILES_AT_ONCE = 8


class ApiBook:
    def __init__(self, url: str, apis: Sequence[tuple[Api, Answer]], keep: Sequence[str]) -> None:
        self._url = url
        self._keep = keep
        self._pages = {at: (page, source) for api, source in apis for at, page in api.pages.items()}
        items = [MenuItem(api.title, next(iter(api.pages)), api.sections) for api, _ in apis]
        if len(apis) == 1:
            self._contents = Contents([MenuItem(items[0].label, url), *items[0].children])
            return
        links = (f"- [{escape_inline(a.label)}]({link_destination(a.first_url())})" for a in items)
        self._pages[url] = ApiPage("# APIs\n\n" + "\n".join(links), ()), apis[0][1]
        self._contents = Contents([MenuItem("APIs", url), *items])

    async def page(self, route: str) -> Answer:
        url = self._url + route
        if url not in self._pages:
            raise no_such_page(url)
        page, source = self._pages[url]
        if page.is_internal and not matches_target(self._keep, url):
            raise PolicyError("The API's description marks it x-internal.", Reason.DRAFT, url)
        # The crawl is told of internal operations too, so that it reports them.
        others = () if route else tuple(dict.fromkeys((*self._contents.urls, *self._pages)))
        around = replace(
            self._contents.around(url), pages=others, unread=page.unread, signature=page.signature
        )
        return book_page(url, page.markdown, around, source)


class ApiFinder:
    def __init__(self, files: Files, runner: Runner, notify: Notify) -> None:
        self._files = files
        self._runner = runner
        self._notify = notify

    async def behind(self, viewer: ApiViewer, page: Answer) -> list[Answer]:
        """The OpenAPI descriptions that a viewer such as Swagger UI shows."""
        scripts = list(viewer.scripts)
        while scripts and not (viewer.urls or viewer.inline):
            if script := await self._files.find(scripts.pop()):
                viewer = await self._runner.run(api_named_in, script.reply.text(), page.reply.url)
        if viewer.inline:
            text = viewer.inline.encode(errors="ignore")
            reply = replace(page.reply, body=text, content_type="application/json; charset=utf-8")
            return [page._replace(reply=reply)]
        return await self._download(viewer.urls[:_MOST_APIS], page.reply.url) if viewer.urls else []

    async def _download(self, named: Sequence[str], page_url: str) -> list[Answer]:
        """Each of `named` is a description, or a config file that lists descriptions."""
        found, missing, urls = [], [], list(named)
        for url in urls:
            try:
                answer = await self._files.get(url)
            except PageError as error:
                if error.reason in FAILURES:
                    raise
                missing.append(error)
                continue
            if answer.reply.is_openapi():
                found.append(answer)
            elif url in named:
                # Springdoc's config names itself as well as the descriptions.
                config = answer.reply.text().replace("configUrl", "")
                urls += (await self._runner.run(api_named_in, config, page_url)).urls[:_MOST_APIS]
        if not found:
            message = f"{urls[-1]}, which {page_url} shows, is no OpenAPI description."
            raise missing[0] if missing else PageError(message, Reason.CLIENT_ERROR, urls[-1])
        for trouble in missing:
            self._notify(f"An API of {page_url} could not be read: {trouble}")
        return found

    async def book(self, url: str, descriptions: Sequence[Answer], keep: Sequence[str]) -> ApiBook:
        apis, fronts = [], set()
        for number, source in enumerate(descriptions):
            steps = source.reply.url.removesuffix("/").split("/")[3:]
            name = quote("-".join(steps[-2:]).partition(".")[0].replace("%", ""), "")
            front = f"{url}#/{name if name and name not in fronts else number}"
            fronts.add(name)
            apis.append((await self._api(source, front if len(descriptions) > 1 else url), source))
        return ApiBook(url, apis, keep)

    async def _api(self, source: Answer, front_url: str) -> Api:
        url = source.reply.url
        texts: dict[str, str | None] = {url: source.reply.text()}
        while (api := await self._runner.run(api_pages, url, texts, front_url)).wanted:
            enforce(len(texts) + len(api.wanted), MAX_API_FILES, "files in its API's description")
            for start in range(0, len(api.wanted), _FILES_AT_ONCE):
                batch = api.wanted[start : start + _FILES_AT_ONCE]
                answers = await asyncio.gather(*map(self._referred, batch))
                texts.update(zip(batch, answers, strict=True))
                size = sum(len(text or "") for text in texts.values())
                enforce(size, MAX_API_CHARACTERS, "characters in its API's description")
        return api

    async def _referred(self, url: str) -> str | None:
        if not url.startswith(("http://", "https://")):
            return None
        answer = await self._files.find(url)
        if answer is None:
            self._notify(f"{url}, a part of an API's description, is missing or refused.")
        return answer and answer.reply.text()
