"""Recognises links that could change a site, such as delete or log out, by their URL and label.

A manual has pages named "delete" and "logout" too, so a word alone proves nothing. It takes a
token, a parameter that names a command, or a thing for the verb to act on.
"""

import re
from functools import lru_cache
from itertools import pairwise
from urllib.parse import parse_qsl, unquote

from sitefold._model.url_secrets import NOT_PAGING
from sitefold._model.urls import origin_of

_SIGN_OUT = (
    r"(?:log|sign)[-_ ]?(?:me[-_ ])?(?:out|off)|end[-_ ]?session|abmelden|ausloggen|uitloggen"
    r"|afmelden|(?:se[-_ ])?d[ée]connect?(?:er|xion)|d[ée]connexion|cerrar[-_ ]?sesi[oó]n|salir"
    r"|sair|esci|disconnetti|wyloguj(?:[-_ ]si[eę])?|logg(?:a|[-_ ])[-_ ]?ut|log[-_ ]ud|odhlásit"
    r"|çıkış(?: yap)?|вый?ти|выход|ログアウト|退出(?:登录)?|登出|注销|로그아웃"
)
_DESTRUCTIVE = (
    "delete|del|remove|destroy|trash|purge|erase|revoke|deactivate|rollback|revert|unpublish"
    "|unsubscribe|löschen|loeschen|entfernen|supprimer|eliminar|borrar|excluir|elimina"
    "|verwijderen|usuń|удалить|削除|删除|삭제"
)
_VERBS = (
    f"{_DESTRUCTIVE}|untrash|edit|add|buy|vote|upvote|downvote|unvote|subscribe|unfollow|unwatch"
    "|unlike|unstar|approve|unapprove|toggle|unban|bearbeiten|kaufen|abonnieren|modifier|acheter"
    "|editar|comprar|modifica|bewerken|edytuj|редактировать|купить|編集|编辑|편집"
)
# These are nouns too, as in /block/12 or /watch?v=1. They count only where a command is expected.
_WEAK_VERBS = (
    "accept|activate|ban|bin|block|cancel|clear|clone|close|complete|confirm|create|decline|disable"
    "|dismiss|duplicate|empty|enable|fav|favou?rite|flag|follow|hide|join|leave|like|lock|mark"
    "|merge|move|new|pin|protect|publish|purchase|rate|reject|rename|reopen|reply|reset|restore"
    "|exit|flush|rebuild|regenerate|reindex|resend|restart|retire|retry|sync|wipe"
    "|save|send|spam|star|submit|undo|unblock|unlock|update|watch"
)
_OBJECTS = (
    "to|from|as|all|now|this|my|read|unread|patrolled|cart|basket|bag|wishlist|compare"
    "|item|post|page|comment|entry|topic|user|account|permanently|section|source|id"
)
_ANY_VERB = f"{_VERBS}|{_WEAK_VERBS}"
# "voteup" and "move down" are commands, but "markdown" and "follow-up" are not.
_TAIL = rf"(?:(?<=vote|move|rate)[-_ ]?(?:up|down))?(?:[-_ ]?(?:{_OBJECTS})){{0,3}}"

_SIGNS_OUT = re.compile(rf"(?:(?:do|users?|account|member|wp)[-_:]?)?(?:{_SIGN_OUT})", re.I)
_COMMANDS = re.compile(rf"(?:{_VERBS}){_TAIL}", re.I)
_DESTROYS = re.compile(_DESTRUCTIVE, re.I)
_WEAK_COMMANDS = re.compile(rf"(?:{_ANY_VERB}){_TAIL}", re.I)
_SIGN_OUT_LABEL = re.compile(rf"\W*(?:{_SIGN_OUT})(?:\s*[(\[].+|(\s+\w\S*))?[\s.!»›→]*", re.I)
_COMMAND_LABEL = re.compile(rf"\W*(?:{_ANY_VERB}){_TAIL}[\s\].!…]*", re.I)
_MENTION = re.compile(rf"{_SIGN_OUT}|(?<![a-z])(?:{_ANY_VERB})(?![a-z])")
_COMMAND_PARAMETER = re.compile(
    r"[_@]?(?:\w*action|act|a|do|op|cmd|task|mode|func|_method|route|r)"
)
_TOKEN_PARAMETER = re.compile(
    rf".*(?:(?<!an)nonce|csrf|xsrf).*|{NOT_PAGING}.*token|sectok|sesskey"
    r"|sesc|form_?key|(?:logout|post)_?(?:hash|key)|my_post_key|(?=.*\d)(?=.*[a-f])[\da-f]{7,32}",
    re.I,
)
# A coin or a keyword may be called a token too, as in ?token=ETH or /csrf/overview.
_SYMBOL = re.compile(r"[A-Z]{2,5}")
_RANDOM = re.compile(r"(?!0x)(?=(?:\D*\d){2})[A-Za-z0-9]{10,}")
_NAME = re.compile(r"[A-Za-z][a-z]*(?:[-_ ][A-Za-z][a-z]*)*")
_ID = re.compile(r"\d+|(?=.*\d)[0-9a-f]{8}[0-9a-f-]*", re.I)
_DATE_FOLDER = re.compile(r"/(?:19|20)\d\d(?:/\d\d?){0,2}(?=/)")
_SUFFIX = re.compile(r"\.(?:x?html?|php\d?|aspx?|jsp|cgi|pl|do|action)$", re.I)
_STATIC = re.compile(r"[^?]*\.(?:x?html?|md|txt|pdf)$", re.I)
_ORIGIN = re.compile(r"^https?://[^/?]*")
_WORDS = re.compile(r"[A-Z]?[^\W_A-Z]+|[A-Z]+")
_REFERENCE = "reference|ref|api-?(?:docs|reference)|cli|commands|sdks?|library"
_MANUAL = (
    f"{_REFERENCE}|docs?|documentation|guides?|manuals?|handbook|help|kb|faq|tutorials?|how-?tos?"
    "|learn"
)
# Unlike a manual, these often hold a whole application, with its tools and its admin area.
_READING = f"{_MANUAL}|support|wiki|blog|articles?"
_BASKET = re.compile(r"(?:shopping[-_]?)?(?:cart|basket|bag)|wishlist|warenkorb|panier|carrito")
_HELP_PAGE = re.compile(r"/(?:help|man|manual)(?:\.\w+)?\?cmd=[^&;]*$")
_WIKI_PAGE = re.compile(r"/(?:(?:index\.php)?\?title=[^&;:%]+|doku\.php\?id=[^&;]+)$")
_GRAPHQL = re.compile(rb'"query"\s*:\s*"(?:\s|\\n)*+(\{|query\b|fragment\b)?(?(1)|mutation)')
_ASKING = re.compile(r"\b(?:get|list|search|query|queries|find|fetch|load|lookup|render|data)\b")
_READING_FOLDER = re.compile(rf"/(?:[\w-]+[-_])?(?:{_READING})(?=/)", re.I)
_READING_HOST = re.compile(rf"https?://(?:{_READING}|developers?|dev)\.", re.I)
_MANUAL_PLACE = re.compile(rf"//(?:{_MANUAL}|developers?)\.|/(?:[\w-]+[-_])?(?:{_MANUAL})/", re.I)
_LIST_OF_COMMANDS = re.compile(rf"/(?:api|{_REFERENCE})/|(?:{_READING})/[^/]+/?$", re.I)
_VERSION_FOLDER = re.compile(rf"(^|/(?:{_READING}|[a-z]{{2}}))/\d\d?(?=/)", re.I)


# The crawl's rules and `kind_of` both ask about each link.
@lru_cache(maxsize=16)
def action_in(url: str) -> str:
    """Why a URL could change the site even without a login. Empty if nothing says so."""
    pairs = [] if _HELP_PAGE.search(url) else pairs_in(url)
    if why := _token_in(url, [pair for pair in pairs if not _NAME.fullmatch(pair[1])]):
        return why
    if why := _command_in_query([pair for pair in pairs if not _is_phrase(pair[1])]):
        return why
    if is_static(url) or in_manual(url):
        return ""
    verb = _verb_in_path(url, _DESTROYS, _DESTROYS) or _verb_of_script(url, pairs, _DESTROYS)
    return verb and f"its path says {verb}"


def possible_action_in(url: str) -> str:
    """The stricter test that applies with a login."""
    return token_in(url) or command_in(url)


def request_acts(url: str, body: bytes | None, *, has_credentials: bool = False) -> bool:
    """For a request by a page's scripts. A token proves nothing there, as reads carry one too."""
    names = names_in(url)
    is_bare_command = any(map(is_command, names[-1:])) and not is_document(url)
    if is_bare_command or command_in(url) or is_logout_url(url):
        return True
    if body is None:
        return False
    if query := _GRAPHQL.search(body):
        return b"mutation" in body.lower() or not query[1]
    words = spaced(" ".join(names[-2:]))
    # With a login, a POST counts as a change unless its path has a word such as "search".
    return mentions_command(words) or (has_credentials and not _ASKING.search(words))


def token_in(url: str) -> str:
    return _token_in(url, pairs_in(url))


def command_in(url: str) -> str:
    pairs, last = pairs_in(url), "".join(names_in(url)[-1:])
    has_arguments = any(name not in ("page", "lang", "hl") for name, _ in pairs)
    verb = _verb_in_path(url, _WEAK_COMMANDS, _COMMANDS) or _verb_of_script(url, pairs, _COMMANDS)
    if has_arguments and is_command(last) and not is_for_reading(url):
        verb = last
    return _command_in_query(pairs) or (verb and f"its path says {verb}")


def _token_in(url: str, pairs: list[tuple[str, str]]) -> str:
    in_query = (name for name, value in pairs if value and not _SYMBOL.fullmatch(value))
    segments = path_of(url).split("/")
    in_path = (name for name, value in pairwise(segments) if _RANDOM.fullmatch(value))
    name = next(filter(_TOKEN_PARAMETER.fullmatch, (*in_query, *in_path)), "")
    return name and f"it carries the token {name}"


def _command_in_query(pairs: list[tuple[str, str]]) -> str:
    is_signed = any(name == "hash" for name, _ in pairs)
    for name, value in pairs:
        if (is_signed and may_be_command(name)) or signs_out(name) or is_command(spaced(name)):
            return f"its query says {name}"
        if may_hold_command(name) and _names_a_command(value, name):
            return f"its query says {name}={value}"
    return ""


def _is_phrase(value: str) -> bool:
    """ "Right to Buy" and "git-add" name things, whereas a command opens with its verb."""
    opening, *rest = re.split("[- ]", value)
    return bool(rest) and not (may_be_command(opening) or signs_out(value))


def _verb_in_path(url: str, after_id: re.Pattern[str], before_id: re.Pattern[str]) -> str:
    """The verb of /notes/12/delete, /delete/12 or /cart/add."""
    for first, second in pairwise(_names_without_dates(url)):
        if is_id(first) and after_id.fullmatch(second):
            return second
        if is_id(second) and before_id.fullmatch(first):
            return first
        if _BASKET.fullmatch(first) and may_be_command(second) and not is_document(url):
            return second
    return ""


def _verb_of_script(url: str, pairs: list[tuple[str, str]], verbs: re.Pattern[str]) -> str:
    """The script's name in /delete_note.php?id=12."""
    if not any(is_id(v) or n.lower().endswith("id") for n, v in pairs if n != "page"):
        return ""
    last = "".join(_names_without_dates(url)[-1:])
    return last if verbs.fullmatch(spaced(last).partition(" ")[0]) and last.count("-") < 2 else ""


def _names_without_dates(url: str) -> list[str]:
    """The numbers in /2024/05/ and /docs/2/ are no record's id."""
    return names_in(_VERSION_FOLDER.sub(r"\1", _DATE_FOLDER.sub("", path_of(url))))


def is_logout_url(url: str) -> bool:
    """Whether a URL ends with "logout" or has it in its query, outside any manual."""
    if any(map(signs_out, re.split("[&;=]", url.partition("?")[2]))):
        return not names_a_wiki_page(url)
    return any(map(signs_out, names_in(url)[-1:])) and not is_document(url)


def names_a_wiki_page(url: str) -> bool:
    """As ?title=Logout does, whatever the title says."""
    return _WIKI_PAGE.search(url) is not None


def path_of(url: str) -> str:
    """Takes a normalised URL, or a relative one such as a form's action."""
    return _ORIGIN.sub("", url).partition("?")[0]


def pairs_in(url: str) -> list[tuple[str, str]]:
    """The query's parameters. Older forums and trackers put semicolons between them."""
    query = url.partition("?")[2]
    return parse_qsl(query.replace(";", "&"), keep_blank_values=True) if query else []


def names_in(url: str) -> list[str]:
    """The path's segments, without a suffix such as .php."""
    return [_SUFFIX.sub("", unquote(name)) for name in path_of(url).split("/") if name]


def word_after_id(url: str) -> str:
    """The word or two that end a path after an id, as in /notes/12/archive."""
    *_, before, last = "", "", *names_in(_DATE_FOLDER.sub("", path_of(url)))
    return last if is_id(before) and not is_id(last) and spaced(last).count(" ") < 2 else ""


def is_id(name: str) -> bool:
    return _ID.fullmatch(name) is not None


def is_command(name: str) -> bool:
    return _COMMANDS.fullmatch(name) is not None


def may_hold_command(parameter: str) -> bool:
    return _COMMAND_PARAMETER.fullmatch(parameter.lower()) is not None


def may_be_command(name: str) -> bool:
    return _WEAK_COMMANDS.fullmatch(name) is not None


def signs_out(name: str) -> bool:
    return _SIGNS_OUT.fullmatch(name.rpartition(":")[2]) is not None


def is_sign_out_label(label: str, url: str = "") -> bool:
    """ "Log out Ada" counts only if the URL agrees, since "Logout fails" is a title."""
    match = _SIGN_OUT_LABEL.fullmatch(label)
    if match and match[1]:
        return any(map(signs_out, re.split(r"[/?&;=.]", url)))
    return match is not None


def is_command_label(label: str) -> bool:
    return _COMMAND_LABEL.fullmatch(label) is not None


def mentions_command(text: str) -> bool:
    return _MENTION.search(text.lower()) is not None


def is_static(url: str) -> bool:
    return _STATIC.fullmatch(url) is not None


def is_document(url: str) -> bool:
    return is_static(url) or is_for_reading(url)


def is_for_reading(url: str) -> bool:
    """Whether the host or a folder says that this is a manual, a wiki or a blog."""
    return in_reading_folder(url) or bool(_READING_HOST.match(origin_of(url)))


def in_reading_folder(url: str) -> bool:
    return _READING_FOLDER.search(path_of(url).rstrip("/")) is not None


def in_manual(url: str) -> bool:
    return _MANUAL_PLACE.search(url.partition("?")[0]) is not None


def may_document_a_command(url: str) -> bool:
    """/wiki/Delete and /cli/notes/delete are pages, while /wiki/Kiln/delete acts on one."""
    return _LIST_OF_COMMANDS.search(path_of(url)) is not None


def _names_a_command(value: str, parameter: str) -> bool:
    words = spaced(value).split()
    if any(map(signs_out, (*words, *re.split(r"[./]", value)))):
        return True
    # A router's parameter holds the whole path of any page, so only its end counts.
    ends = words[-1:] if len(parameter) == 1 or parameter == "route" else words
    return any(map(is_command, ends)) or (len(parameter) > 1 and may_be_command(value))


def spaced(name: str) -> str:
    return " ".join(_WORDS.findall(name)).lower()
