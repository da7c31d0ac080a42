"""Separates a model's answer from its reasoning, and detects refusals and cut-off text."""

import re

from sitefold._llm.answers import QUESTION_OR_ANSWER
from sitefold._llm.exchange import Reply

_LONGEST_ANSWER = 20_000
_LONGEST_SUMMARY = 1000
_THOUGHT = r"(?:think(?:ing)?|thought|reasoning)"
_OPENS_THOUGHT = re.compile(rf"[<\[◁]{_THOUGHT}[>\]▷]|<\|channel\|>analysis", re.IGNORECASE)
_ENDS_THOUGHT = re.compile(
    rf"[<\[◁]/{_THOUGHT}[>\]▷]|<\|channel\|>final<\|message\|>", re.IGNORECASE
)
_REFUSAL = re.compile(
    r"[\s*]*+(?:(?:I['’]m|I am) (?:\w+ )?(?:sorry|afraid)[,.]|Sorry,|I apologi[sz]e\b|As an AI\b"
    r"|(?:Unfortunately, )?I(?: can ?not| can['’]t| won['’]t| will not| must decline to"
    r"|(?:['’]m| am) (?:unable|not able) to) (?:help|assist|provide|summari[sz]e|comply|fulfill?"
    r"|do that|create|generate|write|access|answer|continue)\b"
    r"|Es tut mir leid|Je suis désolé|Désolé,|Lo siento|Mi dispiace|Desculpe,|Sinto muito"
    r"|Извините,|申し訳(?:ありません|ございません)|很?抱歉[，,]|对不起[，,]|죄송(?:합니다|하지만))",
    re.IGNORECASE,
)


def without_reasoning(text: str) -> str:
    """Some servers put the opening tag in the prompt, so a reply may hold only the closing one."""
    text = text.lstrip()
    opening, ending = _OPENS_THOUGHT.search(text), _ENDS_THOUGHT.search(text)
    if opening and opening.start() == 0:
        return text[ending.end() :].lstrip() if ending else ""
    # A page can be about these tags, and its summary then names them within a sentence.
    if ending and not opening and not text.startswith((" ", "`", ".", ","), ending.end()):
        return text[ending.end() :].lstrip()
    return text


def finished_text(reply: Reply) -> str:
    """The part of a reply that is known to be whole; empty if none is.

    Of one that ran out of tokens, that is all before its last question. Without a question,
    nothing tells a summary from the start of the model's reasoning.
    """
    text = without_reasoning(reply.text)
    if not reply.cut_short and len(text) <= _LONGEST_ANSWER:
        return text
    marks = QUESTION_OR_ANSWER.finditer(text, 0, _LONGEST_ANSWER)
    questions = [mark.start() for mark in marks if mark["q"]]
    return text[: questions[-1]] if questions and questions[0] <= _LONGEST_SUMMARY else ""


def why_unusable(answer: str) -> str | None:
    if answer.startswith("<page>"):
        return "the model only repeated the page: try a larger one"
    return "the model refused" if _REFUSAL.match(answer) else None
