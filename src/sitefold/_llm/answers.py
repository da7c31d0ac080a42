"""Reads a model's answer, which is untrusted, into lines of plain text without links."""

import re

from sitefold._model.page import Enrichment, Faq
from sitefold._model.settings import EnrichSettings
from sitefold._model.text import one_line

_MAX_LINE = 1000

QUESTION_OR_ANSWER = re.compile(
    r"^[ \t>#*_-]*+(?:\d+[.)][ *_]*+)?(?:(?P<q>Q|Question)|A|Answer)[ ]?\d*[*_]*[:：][*_]*"
    r"|(?<=\? )A:",
    re.IGNORECASE | re.MULTILINE,
)
_LABEL = re.compile(
    r"\A[\s#*_]*+(?:Here(?:'s| is)[^\n:]{0,80}:|(?:Summary|TL;DR)[*_]*+[:\n])[*_]*"
    r"|^[ #*_]*+(?:FAQs?|Q&A|(?:Frequently asked )?Questions(?: and answers)?)[*_: ]*+\s*\Z",
    re.IGNORECASE | re.MULTILINE,
)
# The prompt ends with this question, so some models write the summary as its answer.
_AS_ANSWER = re.compile(
    r"\A[\s*]*+(?:Q:[ *]*+What is this page about\?[\s*]*+)?(?:A|Answer):[*]*", re.IGNORECASE
)
_INVISIBLE = re.compile(r"[\u00ad\u200b\u2060-\u2064\ufeff\U000e0000-\U000e01ef]")
_BLOCK_MARK = re.compile(r"^[ \t]*+(?:`{3,}.*|-{3,}$|#{1,6} |[-*+>] )", re.MULTILINE)
_EMPHASIS = re.compile(r"(?<![\w*])\*\*(?=\w)([^*]+)(?<=\S)\*\*(?![\w*])|(?<!`)`++([^`]++)`+")
_LINK = re.compile(r"!?\[([^\[\]]*)\]\((?:[^()]|\([^()]*\))*+\)")
_LINKING_TAG = re.compile(r"<\w+\s(?=[^<>]*?\b(?:href|src) ?=)[^<>]*+>|</a>", re.IGNORECASE)
# Markdown renderers turn these into links unasked.
_ADDRESS = re.compile(
    r" ?[<(]?(?:(?:https?|ftp)://|www\.|mailto:|xmpp:|(?<![\w.+-])[\w.+-]++@(?=[\w.-]*\.[\w-]*[a-z]))"
    r"(?:[!-~]*[^\s.,;:!?\x80-\U0010ffff])?",
    re.IGNORECASE | re.ASCII,
)


def read_enrichment(answer: str, settings: EnrichSettings) -> Enrichment:
    """A model that ignores the form of the FAQ still gives a summary."""
    opening, *marked = QUESTION_OR_ANSWER.split(_AS_ANSWER.sub("", answer))
    summary = plain_line(_LABEL.sub("", opening)) if settings.summary else ""
    return Enrichment(summary, _faqs(marked)[: settings.faq_count] if settings.faq else ())


def _faqs(marked: list[str]) -> tuple[Faq, ...]:
    answers: dict[str, str] = {}
    question = ""
    for is_question, text in zip(marked[::2], marked[1::2], strict=True):
        line = plain_line(text.strip().removesuffix("**"))
        if not is_question and question and line:
            answers.setdefault(question, line)
        question = line if is_question else ""
    return tuple(Faq(question, answer) for question, answer in answers.items())


def plain_line(text: str) -> str:
    """Not yet escaped: each writer does that for its own format."""
    text = one_line(_INVISIBLE.sub("", _BLOCK_MARK.sub("", text)))
    text = _EMPHASIS.sub(r"\1\2", text)
    text = _LINKING_TAG.sub("", _LINK.sub(r"\1", text))
    # Addresses go last, since removing other markup can put one together.
    text = one_line(_ADDRESS.sub("", text))
    return text if len(text) <= _MAX_LINE else f"{text[: _MAX_LINE - 1]}…"
