"""A page's mutable state during retrieval, which `finish` turns into a Retrieval."""

from dataclasses import dataclass, field, replace

from sitefold._model.document import Document, ExtractOptions, WarningCode
from sitefold._model.errors import PageError
from sitefold._model.hooks import AiHint
from sitefold._model.policy import Attempt, LlmsDecision, Policy
from sitefold._model.retrieval import Manifests, Provenance, Retrieval, SelectedBy, SelectedSource
from sitefold._model.snapshot import Snapshot, Validator
from sitefold._model.text import content_hash
from sitefold._model.urls import site_of, target_of
from sitefold._model.version import EXTRACTOR_VERSION
from sitefold._retrieve.site_markdown.indexes import SiteIndex
from sitefold._retrieve.site_markdown.matching import page_key

CUSTOM_EXTRACTOR = "custom."

_STAND_INS = frozenset({WarningCode.BOT_CHECK, WarningCode.LOGIN_WALL, WarningCode.SOFT_404})
_REASONS = {
    SelectedBy.CONTENT_NEGOTIATION: "content_negotiation",
    SelectedBy.REL_ALTERNATE: "rel_alternate",
    SelectedBy.LLMS_TXT: "llms_txt_exact_match",
    SelectedBy.MARKDOWN_TWIN: "same_url_markdown_variant",
}


@dataclass(slots=True, kw_only=True)
class PartialRetrieval:
    asked: str
    snapshots: list[Snapshot]
    document: Document
    options: ExtractOptions
    policy: Policy
    selected_by: SelectedBy
    attempts: list[Attempt] = field(default_factory=list)
    index: SiteIndex = field(default_factory=SiteIndex)
    """The llms.txt that was looked up for this page alone."""
    hint: AiHint | None = None
    """The hint that led here."""
    unrendered: PageError | None = None
    """Why rendering failed. It is raised unless the site's own Markdown is found."""

    @property
    def url(self) -> str:
        return self.snapshots[0].url

    @property
    def is_html(self) -> bool:
        return self.snapshots[-1].kind == "html"

    @property
    def may_have_markdown(self) -> bool:
        """Whether the text is still the HTML's, and is no bot check, login wall or soft 404."""
        return self.is_html and _STAND_INS.isdisjoint(self.document.warning_codes)

    @property
    def canonical(self) -> str | None:
        url = self.document.canonical
        return url if url and self.may_be_cited_as(url) else None

    def is_script_route(self, fragment: str) -> bool:
        """Whether scripts drew the page for a route such as "#/guide"."""
        return bool(fragment) and self.selected_by is SelectedBy.RENDERED

    def may_be_cited_as(self, url: str) -> bool:
        # A template that names the home page on every page is a common mistake.
        is_astray = target_of(url) == "/" and page_key(url) != page_key(self.url.partition("?")[0])
        return url != self.url and site_of(url) == site_of(self.url) and not is_astray

    def finish(
        self, strategy: str, manifests: Manifests, validators: tuple[Validator, ...] = ()
    ) -> Retrieval:
        source = self.snapshots[-1]
        is_custom = self.document.extractor.startswith(CUSTOM_EXTRACTOR)
        is_hinted_variant = self.hint and page_key(self.url) == page_key(self.asked)
        return Retrieval(
            url=self.asked if is_hinted_variant else self.url,
            document=self.document,
            selected_source=SelectedSource(
                final_url=source.stored_at or source.url,
                selected_by=self.selected_by,
                requested_url=self.asked,
            ),
            policy=replace(self.policy, llms=self._decision(strategy)),
            provenance=Provenance(
                source_hash=content_hash(source.body),
                markdown_hash=content_hash(self.document.markdown),
                extractor_version="custom" if is_custom else EXTRACTOR_VERSION,
                manifests=manifests,
            ),
            snapshots=tuple(self.snapshots),
            validators=validators,
        )

    def _decision(self, strategy: str) -> LlmsDecision:
        reason = _REASONS.get(self.selected_by, f"original_{self.snapshots[0].kind}")
        is_listed = self.selected_by is SelectedBy.LLMS_TXT and self.index.file
        if is_listed and not self.index.markdown_of(self.url):
            reason = "llms_txt_canonical_match"
        headers = self.hint.headers if self.hint else {}
        return LlmsDecision(
            strategy=strategy,
            selected_url=self.snapshots[-1].url,
            reason=(self.hint.reason or "ai_hint") if self.hint else reason,
            resolved_by="ai" if self.hint else "rule_based",
            applied_headers={
                name: value if name.startswith("Accept") else "[redacted]"
                for name, value in headers.items()
            },
            attempts=tuple(self.attempts),
        )
