"""Decodes what Cloudflare obfuscates as an e-mail address, which includes `package@2.4.1`."""

from turbohtml import Element, Text

from sitefold._extract.tree import attribute

_ADDRESS = "/cdn-cgi/l/email-protection#"


def restore_emails(root: Element) -> None:
    if root.select_one(f"[data-cfemail], a[href*='{_ADDRESS}']") is None:
        return
    for placeholder in root.select("[data-cfemail]"):
        if text := _decoded(attribute(placeholder, "data-cfemail")):
            placeholder.replace_with(Text(text))
    for link in root.select(f"a[href*='{_ADDRESS}']"):
        if address := _decoded(attribute(link, "href").partition("#")[2]):
            link.attrs["href"] = f"mailto:{address}"


def _decoded(digits: str) -> str:
    """The first byte is the key to the others."""
    try:
        key, *rest = bytes.fromhex(digits)
    except ValueError:
        return ""
    return bytes(byte ^ key for byte in rest).decode(errors="replace")
