"""How sites name their login page, in URLs, link labels and titles."""

import re

LOG_IN = r"(?:log|sign)[ _-]?(?:in|on)"
LOG_IN_LABEL = (
    rf"{LOG_IN}|anmelden|einloggen|inloggen|(?:se )?connect?(?:er|xion)|connexion|iniciar sesión"
    "|entrar|accedi|zaloguj(?: się)?|войти|вход|ログイン|登录|登入|로그인"
)

# https://sso.example.com/, /users/sign_in, /wp-login.php, /oauth2/start, /auth
_LOGIN_URL = re.compile(
    rf"https?://(?:(?:{LOG_IN}|sso|auth|accounts?|idp?)\.[^/.]+\.[^/.]+"
    rf"|[^?]*/(?:[\w-]*[_-])?(?:{LOG_IN}|servicelogin|sso|saml2?|authorize"
    r"|authenticate|oauth2/start|sessions?/new)(?:\.\w+)?(?:[/?]|$)"
    r"|[^?]*/auth/?(?:\?|$))",
    re.IGNORECASE,
)
# An article such as /docs/login is not at the root, and has no parameter for a return address.
_SURE_SIGN = re.compile(
    rf"^https?://[^/]+/(?:(?:auth|accounts?|users?)/)?{LOG_IN}/?(?:\?|$)"
    r"|[?&](?:next|continue|rd|came_from|destination|service|samlrequest|client_id"
    r"|(?:return|redirect|callback)[\w-]*)=",
    re.IGNORECASE,
)


def leads_to_login(asked: str, landed: str) -> bool:
    """Whether a redirect took an ordinary URL to one that is named like a login page."""
    return bool(_LOGIN_URL.match(landed)) and not _LOGIN_URL.match(asked)


def surely_leads_to_login(asked: str, landed: str) -> bool:
    return leads_to_login(asked, landed) and _SURE_SIGN.search(landed) is not None
