"""Finds an account's calendars and task lists on a CalDAV server, and reads them. It sends no method that writes."""

import base64
import re
from datetime import date
from typing import Any, Literal
from urllib.parse import urljoin, urlsplit

from lxml import etree

from memory.errors import DaybreakError
from tools.env import is_loopback
from tools.personal.logins import Login
from tools.personal.mail.providers import provider_of
from tools.text import one_line
from tools.web.http import MAX_REDIRECTS, REDIRECTS, FetchError, host_of, request
from tools.web.pacing import Pace

Component = Literal["VEVENT", "VTODO"]
MOST_COLLECTIONS = 50
_PACE = Pace(10, 1)
_NAMES = {"d": "DAV:", "c": "urn:ietf:params:xml:ns:caldav"}
_XMLNS = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in _NAMES.items())
_PROPFIND = (
    f"<d:propfind {_XMLNS}><d:prop><d:resourcetype/><d:displayname/><d:current-user-principal/>"
    "<c:calendar-home-set/><c:supported-calendar-component-set/></d:prop></d:propfind>"
)
_QUERY = (
    f"<c:calendar-query {_XMLNS}><d:prop><c:calendar-data/></d:prop><c:filter>"
    '<c:comp-filter name="VCALENDAR"><c:comp-filter name="{}">{}</c:comp-filter></c:comp-filter>'
    "</c:filter></c:calendar-query>"
)
_IS_CALENDAR = "d:response[.//d:resourcetype/c:calendar]"


class Account:
    def __init__(self, url: str, login: Login, password: str = "") -> None:
        self._login, self._url = login, re.sub(r"(?<=://)[^/]*@", "", url.strip(), count=1)
        self._key = base64.b64encode(f"{login.user}:{password or login.password()}".encode()).decode()

    def read(self, component: Component, span: tuple[date, date] | None = None) -> dict[str, str]:
        """The iCalendar text of each collection, by its name. Repeats are not expanded."""
        limit = '<c:time-range start="{:%Y%m%d}T000000Z" end="{:%Y%m%d}T000000Z"/>'.format(*span) if span else ""
        texts: dict[str, str] = {}
        for url, name in self.collections(component).items():
            found = _all(self._ask("REPORT", url, 1, _QUERY.format(component, limit))[1], "//c:calendar-data/text()")
            texts[name] = texts.get(name, "") + "".join(f"{text.strip()}\n" for text in found)
        return texts

    def collections(self, component: Component) -> dict[str, str]:
        """Their names by their addresses: the one that the address names, or else all of the account's."""
        if component == "VTODO" and self._login.host.endswith(".icloud.com"):
            raise DaybreakError("iCloud does not serve Reminders by CalDAV. Take that address out of `tasks`.")
        url, found = self._entrance()
        if not _all(found, _IS_CALENDAR):
            if not _all(found, "//c:calendar-home-set/d:href"):
                url, found = self._ask("PROPFIND", self._link(url, found, "d:current-user-principal"), 0)
            url, found = self._ask("PROPFIND", self._link(url, found, "c:calendar-home-set"), 1)
        collections = {}
        for one in _all(found, _IS_CALENDAR):
            if component in (_all(one, ".//c:supported-calendar-component-set/c:comp/@name") or [component]):
                address = urljoin(url, one.findtext("d:href", "", _NAMES).strip())
                collections[address] = one_line(one.findtext(".//d:displayname", "", _NAMES)) or "calendar"
        if not 0 < len(collections) <= MOST_COLLECTIONS:
            kind = "calendars" if component == "VEVENT" else "task lists"
            raise DaybreakError(
                f"{self._login} has {len(collections)} {kind}; 1 to {MOST_COLLECTIONS} are read. Name one's address."
            )
        return collections

    def _entrance(self) -> tuple[str, Any]:
        """The address itself; for a site's front page, where RFC 6764 says to look."""
        try:
            url, found = self._ask("PROPFIND", self._url, 0)
            if _all(found, f"{_IS_CALENDAR} | //d:current-user-principal/d:href"):
                return url, found
        except FetchError as error:
            is_collection = error.http_status == 404 and urlsplit(self._url).path.strip("/")
            if error.kind == "unreachable" or is_collection:
                raise
        return self._ask("PROPFIND", urljoin(self._url, "/.well-known/caldav"), 0)

    def _link(self, url: str, found: Any, name: str) -> str:
        if not (links := _all(found, f"//{name}/d:href/text()")):
            raise DaybreakError(f"{self._login.host} names no calendars for {self._login.user}. Check the address.")
        return urljoin(url, str(links[0]).strip())

    def _ask(self, method: str, url: str, depth: int, body: str = _PROPFIND) -> tuple[str, Any]:
        headers = {"Authorization": f"Basic {self._key}", "Depth": str(depth), "Content-Type": "application/xml"}
        for _ in range(MAX_REDIRECTS):
            self._check_may_see_password(url)
            try:
                reply = request(
                    url, method=method, headers=headers, data=body.encode(), origin=self._url, pace=_PACE, follow=False
                )
            except FetchError as error:
                raise (self._login.refusal() if error.http_status == 401 else error) from None
            if reply.status not in REDIRECTS:
                return url, _multistatus(reply.body, url)
            url = urljoin(url, reply.headers.get("Location", ""))
        raise FetchError("failed", f"{host_of(url)} redirects too many times")

    def _check_may_see_password(self, url: str) -> None:
        """iCloud keeps the data on another host of its own."""
        host, own = host_of(url), host_of(self._url)
        if host != own and not (provider_of(own) and host.endswith(own[own.index(".") :])):
            raise DaybreakError(f"{own} points to {host}, which got no password. If you trust it, name that server.")
        if not url.lower().startswith("https:") and not is_loopback(url):
            raise DaybreakError(f"{host} would get the password unencrypted, so none was sent. Use https://.")


def _multistatus(body: bytes, url: str) -> Any:
    try:
        found = etree.fromstring(body, etree.XMLParser(resolve_entities=False, huge_tree=True))
    except (etree.XMLSyntaxError, ValueError):
        found = None
    if found is None or found.tag != "{DAV:}multistatus":
        raise FetchError("failed", f"{host_of(url)} did not answer as a CalDAV server does; check the address")
    return found


def _all(element: Any, path: str) -> list[Any]:
    return list(element.xpath(path, namespaces=_NAMES))
