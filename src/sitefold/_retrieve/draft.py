"""A retrieval in the making, and the record that it becomes."""

from dataclasses import dataclass, field, replace

from sitefold._model.document import Document, ExtractOptions, WarningCode
from sitefold._model.errors import FetchError, PageError
from sitefold._model.policy import Attempt, LlmsDecision, Policy
from sitefold._model.reasons import Reason
from sitefold._model.retrieval import Manifests, Provenance, Retrieval, Route, SelectedSource
from sitefold._model.snapshot import Snapshot, Validator
from sitefold._model.text import content_hash
from sitefold._model.version import EXTRACTOR_VERSION

CUSTOM_EXTRACTOR = "custom."

_STAND_INS = frozenset({WarningCode.BOT_CHECK, WarningCode.LOGIN_WALL, WarningCode.SOFT_404})
_REASONS = {
    Route.CONTENT_NEGOTIATION: "content_negotiation",
    Route.REL_ALTERNATE: "rel_alternate",
    Route.LLMS_TXT: "llms_txt_exact_match",
    Route.MARKDOWN_TWIN: "same_url_markdown_variant",
}


@dataclass(slots=True, kw_only=True)
class Draft:
    asked: str
    snapshots: list[Snapshot]
    document: Document
    options: ExtractOptions
    policy: Policy
    route: Route = Route.DIRECT
    attempts: list[Attempt] = field(default_factory=list)
    unrendered: PageError | None = None
    """Why a shell could not be rendered. The site's own Markdown may yet save the page."""

    @property
    def page(self) -> Snapshot:
        return self.snapshots[0]

    @property
    def is_html(self) -> bool:
        return self.snapshots[-1].kind == "html"

    @property
    def may_have_markdown(self) -> bool:
        """The text is still the HTML's, and that is a page and no stand-in for one."""
        return self.is_html and _STAND_INS.isdisjoint(self.document.warning_codes)

    def require_markdown(self) -> None:
        if self.is_html:
            raise FetchError(
                f"No Markdown is offered for {self.page.url}. --llms prefer converts its HTML.",
                Reason.NO_MARKDOWN,
                self.page.url,
            )

    def finish(
        self, strategy: str, manifests: Manifests, validators: tuple[Validator, ...] = ()
    ) -> Retrieval:
        source = self.snapshots[-1]
        is_custom = self.document.extractor.startswith(CUSTOM_EXTRACTOR)
        decision = LlmsDecision(
            strategy=strategy,
            selected_url=source.url,
            reason=_REASONS.get(self.route, f"original_{self.page.kind}"),
            attempts=tuple(self.attempts),
        )
        return Retrieval(
            url=self.page.url,
            document=self.document,
            selected_source=SelectedSource(
                final_url=source.url, selected_by=self.route, requested_url=self.asked
            ),
            policy=replace(self.policy, llms=decision),
            provenance=Provenance(
                source_hash=content_hash(source.body),
                markdown_hash=content_hash(self.document.markdown),
                extractor_version="custom" if is_custom else EXTRACTOR_VERSION,
                manifests=manifests,
            ),
            snapshots=tuple(self.snapshots),
            validators=validators,
        )
