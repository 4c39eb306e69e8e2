"""Finds the address by which a meeting is joined, among all the links that an invitation holds."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

_ADDRESS = re.compile(r"https?://[^\s<>\"“”]+", re.IGNORECASE)
# How the services spell a meeting's address. It is also sought inside a mail filter's redirect.
_CALL = re.compile(
    r"//(?:[\w-]+\.)*(?:zoom(?:gov)?\.\w+/(?:j|my|w|s|wc)/|teams\.[\w.]+/(?:l/meetup-join|meet)/|meet\.[\w.-]+/\w"
    r"|webex\.com/(?:meet/|join/|\S*j\.php)|(?:whereby\.com|chime\.aws|gotomeet\.me|bluejeans\.com|8x8\.vc)/\w"
    r"|gotomeeting\.com/join|facetime\.apple\.com/join|join\.skype\.com/|slack\.com/huddle/|[\w.-]+/(?:j|join|call)/\w)",
    re.IGNORECASE,
)


def is_call(address: str) -> bool:
    return bool(_CALL.search(unquote(address)))


def join_link(declared: Iterable[str], location: str, description: str) -> str:
    """The link to join by: the `declared`, else a call's, else the location's, else the description's only one."""
    if stated := addresses(" ".join(declared)):
        return stated[0]
    placed, described = addresses(location), addresses(description)
    likeliest = [*filter(is_call, placed + described), *placed, *(described if len(described) == 1 else [])]
    return likeliest[0] if likeliest else ""


def addresses(text: str) -> list[str]:
    """The web addresses in a text, each once, without the punctuation of the sentence around them."""
    found = []
    for written in _ADDRESS.findall(text):
        address = re.sub(r"&(?:amp|#38);", "&", written).rstrip(".,;:!?'*")
        for opening, closing in ("()", "[]"):
            if address.count(closing) > address.count(opening):
                address = address[: address.rindex(closing)]
        found.append(address)
    return list(dict.fromkeys(found))


def without_addresses(text: str) -> str:
    for address in addresses(text):
        text = text.replace(address, "")
    return re.sub(r" ?(?:\(\)|<>|\[\])", "", text).strip(" ,;:|-")
