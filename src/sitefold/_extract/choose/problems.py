"""Recognises bot checks, soft 404s, login walls and empty app shells.

A build drops or fails a page on these verdicts, so each needs several signs together. An article
about 404 errors or a guide to logging in must never match.
"""

import re

from turbohtml import Element

from sitefold._extract.choose.chrome import APP_ROOTS
from sitefold._extract.tree import parse_html
from sitefold._model.document import WarningCode
from sitefold._software.logins import LOG_IN, LOG_IN_LABEL

_MOST_CHARACTERS = 1200
"""These pages say little. Anything longer is a real page, whatever it is about."""
_BLANKS = bytes(range(ord(" ") + 1))

_MESSAGES = {
    WarningCode.BOT_CHECK: "the site answered with a check for robots instead of the page",
    WarningCode.SOFT_404: "the page says that it was not found",
    WarningCode.LOGIN_WALL: "the site asks for a login instead of showing the page",
    WarningCode.JAVASCRIPT_SHELL: "the page is empty until its scripts run; render it in a browser",
    WarningCode.NO_CONTENT: "the page has no content",
}

_TITLE_PARTS = re.compile(r"\s+[-|–—·•»:/]+\s+|\s*[|｜]\s*")

_CHALLENGE_MARKUP = re.compile(
    r"_cf_chl_opt|cf-browser-verification|captcha-delivery\.com|px-captcha"
    r"|_Incapsula_Resource\?(?:CWUDNSAI|SWUDNSAI)|gokuProps|anubis_challenge"
    r"|/errors/validateCaptcha|/\.well-known/(?:ddos-guard|sgcaptcha)|sucuri_cloudproxy_js"
    r"|/_fs-ch-|errors(?:\.|&#46;)edgesuite|vercel/security"
)
_CHALLENGE_TITLE = re.compile(
    r"just a moment|one moment,? please|attention required|pardon our interruption"
    r"|checking your browser.*|are you (?:a )?(?:robot|human)|(?:robot|bot) (?:check|verification)"
    r"|human verification|(?:verify|verifying|making sure) (?:that )?you(?:.re| are) "
    r"(?:a )?(?:human|not a (?:ro)?bot)|security check(?:point)?|access denied"
    r"|access to this page has been denied"
)
_CHALLENGE_TEXT = re.compile(
    r"checking (?:your browser|if the site connection)|enable javascript and cookies"
    r"|(?:verify|verifying|confirm|prove|sure) (?:that )?you(?:.re| are) (?:a )?(?:human|not a)"
    r"|think you (?:were|are) a (?:ro)?bot|unusual traffic from your|request is being verified"
)

_NOT_FOUND = (
    r"(?:(?:the |this |that )?(?:requested )?page (?:you.{1,25} )?(?:was |is )?"
    r"(?:not found|(?:can.?t|can ?not|could ?n.t|could not) be found|does ?n.t exist"
    r"|does not exist)|(?:we )?(?:can.?t|could ?n.t|could not) find (?:that|this|the) page"
    r"|seite (?:wurde )?nicht gefunden|page (?:non trouvée|introuvable)|pagina non trovata"
    r"|página (?:no|não) encontrada|pagina niet gevonden|nie znaleziono strony|sayfa bulunamadı"
    r"|страница не найдена|ページが見つかりません(?:でした)?|页面(?:未找到|不存在)|找不到页面"
    r"|페이지를 찾을 수 없습니다)"
)
_STATUS = r"(?:(?:error|fehler|erreur) )?404(?: error)?"
_NOT_FOUND_TITLE = re.compile(
    rf"(?:(?:oops|sorry)\W+)?(?:{_STATUS}\W+)?{_NOT_FOUND}(?:\W+{_STATUS})?"
)
_STATUS_TITLE = re.compile(rf"{_STATUS}|(?:{_STATUS}\W+)?(?:file |document )?not found")
_NOT_FOUND_TEXT = re.compile(
    rf"{_NOT_FOUND}|requested url.{{0,200}} was not found|(?:you.re|you are|you were) looking for"
)

_EXPLAINS_AN_ERROR = re.compile(
    r"\b(?:means|indicates|occurs|returns?|status code|customi[sz]e|configure|template)\b"
)

_LOGIN_TITLE = re.compile(
    rf"(?:please |member |user |customer |account )?{LOG_IN}(?: required| to .{{1,40}})?"
    r"|(?:authentication|password) required|password protected|protected: .*"
    rf"|anmeldung|{LOG_IN_LABEL}"
)
_LOGIN_DEMAND = re.compile(
    r"(?:(?:you )?(?:must|need to|have to) (?:be )?|please )?(?:log|sign)(?:ged|ed)?[ -]?in to "
    r"(?:continue|(?:view|see|read|access) this (?:page|content|article))\W*"
)
_NEEDS_SCRIPTS = re.compile(
    r"(?:enable|turn on|activate|requires?|without|needs?) javascript"
    r"|javascript (?:is |must be |to be )?(?:required|disabled|enabled|needed|not available)"
)
_LOADING = re.compile(r"(?:\W*(?:loading(?: (?:the )?(?:app|application|page))?|please wait))+\W*")
_SCRIPTS = "script:not([type*=json i])"
_MEDIA = "img, video, audio, iframe, object, embed"


def find_problem(source: str, title: str, content: Element) -> str | None:
    """A warning, if the page's `content` is not what a reader came for."""
    whole = content.text
    # Most pages are ruled out by their start, without being split into words.
    start = whole[: 3 * _MOST_CHARACTERS].encode("ascii", "ignore")
    if len(start.translate(None, _BLANKS)) > _MOST_CHARACTERS:
        return None
    text = " ".join(whole.split(maxsplit=_MOST_CHARACTERS // 2))
    if len(text) > _MOST_CHARACTERS or (text and content.select_one("pre")):
        return None
    code = _diagnose(source, _names(title, content), text.lower(), content)
    return f"{code}: {_MESSAGES[code]}" if code else None


def _diagnose(source: str, names: list[str], text: str, content: Element) -> WarningCode | None:
    if _is_bot_check(source, names, text):
        return WarningCode.BOT_CHECK
    if _is_not_found(names, text):
        return WarningCode.SOFT_404
    if _is_login_wall(source, names, text, content):
        return WarningCode.LOGIN_WALL
    if _is_shell(source, text, content):
        return WarningCode.JAVASCRIPT_SHELL
    if not text and not content.select_one(_MEDIA):
        return WarningCode.NO_CONTENT
    return None


def _folded(text: str) -> str:
    return " ".join(text.lower().split())


def _names(title: str, content: Element) -> list[str]:
    """What the page calls itself: its first heading, its title, and the title's parts."""
    heading = content.select_one("h1") or content.select_one("h2:only-of-type")
    names = [title, *_TITLE_PARTS.split(title), heading.text if heading else ""]
    return [_folded(name).strip(" .!?…。") for name in names]


def _is_bot_check(source: str, names: list[str], text: str) -> bool:
    named = any(map(_CHALLENGE_TITLE.fullmatch, names))
    worded = bool(_CHALLENGE_TEXT.search(text))
    if not (named or worded or len(text) < 100):
        return False
    # A vendor's marker counts only as markup: a page may well quote one.
    marker = _CHALLENGE_MARKUP.search(source)
    if marker and marker[0].lower() not in text:
        return True
    return named and worded and len(text) < 500


def _is_not_found(names: list[str], text: str) -> bool:
    if _EXPLAINS_AN_ERROR.search(text):
        return False
    if any(map(_NOT_FOUND_TITLE.fullmatch, names)):
        return True
    # "404 Not Found" is also the title of every reference page about that status.
    named = any(map(_STATUS_TITLE.fullmatch, names))
    return named and (len(text) < 40 or (len(text) < 400 and bool(_NOT_FOUND_TEXT.search(text))))


def _is_login_wall(source: str, names: list[str], text: str, content: Element) -> bool:
    if len(text) > 600:
        return False
    demands = len(text) < 200 and any(
        _LOGIN_DEMAND.fullmatch(_folded(line.text)) for line in content.select("p, h1, h2")
    )
    if demands:
        return True
    is_only_a_form = len(text) < 120 and "password" in text and not content.select_one("h1")
    if not (is_only_a_form or any(map(_LOGIN_TITLE.fullmatch, names))):
        return False
    # A login box in the site's chrome is on every page, the guide to logging in included.
    fields = parse_html(source).select("input[type=password i], input[autocomplete~=username i]")
    return any(not field.closest("nav, header, aside, footer, dialog") for field in fields)


def _is_shell(source: str, text: str, content: Element) -> bool:
    if len(text) > 200:
        return False
    says_so = _LOADING.fullmatch(text) or _NEEDS_SCRIPTS.search(text)
    has_prose = content.select_one("p") and content.select_one("h1")
    if has_prose and not says_so:
        return False
    page = parse_html(source)
    if not page.select_one(_SCRIPTS):
        return False
    has_empty_app = any(not root.text.strip() for root in page.select(APP_ROOTS))
    if says_so:
        return has_empty_app or not has_prose
    return (has_empty_app and not content.select_one("p")) or not (
        text or content.select_one(_MEDIA)
    )
