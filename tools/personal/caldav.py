"""Finds an account's calendars and task lists on a CalDAV server, and reads them. It sends no method that writes."""

import base64
import re
from contextlib import suppress
from datetime import date
from typing import Any, Literal, NamedTuple
from urllib.parse import quote, unquote, urljoin, urlsplit
from xml.sax.saxutils import escape

from lxml import etree

from memory.errors import DaybreakError
from tools.env import is_loopback
from tools.personal.calendars.event import ASIDE_HEADER
from tools.personal.logins import Login, Secret
from tools.personal.providers import GOOGLE_CALDAV, provider_of
from tools.text import one_line, plural
from tools.web.http import MAX_REDIRECTS, REDIRECTS, FetchError, host_of, request
from tools.web.pacing import Pace

Component = Literal["VEVENT", "VTODO"]
ByTitle = dict[str, str]  # a text for each collection
MOST_COLLECTIONS = 50
_GOOGLE_ADVICE = "Enable the CalDAV API in the Google Cloud project, and sign in with the calendar's scope."
_PACE = Pace(10, 1)
_NAMESPACES = {"d": "DAV:", "c": "urn:ietf:params:xml:ns:caldav"}
_XMLNS = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in _NAMESPACES.items())
_PROPFIND = (
    f"<d:propfind {_XMLNS}><d:prop><d:resourcetype/><d:displayname/><d:current-user-principal/><d:owner/>"
    "<c:calendar-home-set/><c:supported-calendar-component-set/><c:schedule-calendar-transp/></d:prop></d:propfind>"
)
_QUERY = (
    f"<c:calendar-query {_XMLNS}><d:prop><c:calendar-data/></d:prop><c:filter>"
    '<c:comp-filter name="VCALENDAR"><c:comp-filter name="{}">{}</c:comp-filter></c:comp-filter>'
    "</c:filter></c:calendar-query>"
)
_MULTIGET = f"<c:calendar-multiget {_XMLNS}><d:prop><c:calendar-data/></d:prop>{{}}</c:calendar-multiget>"
_IS_CALENDAR = "d:response[.//d:resourcetype/c:calendar]"
_PRINCIPAL, _HOME = "//d:current-user-principal/d:href", "//c:calendar-home-set/d:href"
_DATA = ".//c:calendar-data[normalize-space()]"
# A reply can hold failures of its own (RFC 4918, 13), such as 507 where the server cut it short.
_FAILURE = "d:response/d:status[not(contains(., ' 20') or contains(., ' 404'))]/text()"


class Collection(NamedTuple):
    url: str
    title: str
    is_aside: bool  # It is someone else's, or is marked as not taking the user's time (RFC 6638, 9.1).


class Account:
    def __init__(self, url: str, login: Login, secret: Secret | None = None) -> None:
        self._login, self._url = login, re.sub(r"(?<=://)[^/]*@", "", url.strip(), count=1)
        self._secret = secret or login.secret()
        self._faults: ByTitle = {}  # under "", why collections may be missing
        if login.host == GOOGLE_CALDAV and urlsplit(self._url).path.strip("/") in ("", "caldav/v2"):
            self._url = urljoin(self._url, f"/caldav/v2/{quote(login.user, safe='')}/user")

    def read(self, component: Component, span: tuple[date, date] | None = None) -> tuple[ByTitle, ByTitle]:
        """The text and the fault of each collection, within `span` if given. One that fails costs no other."""
        limit = '<c:time-range start="{:%Y%m%d}T000000Z" end="{:%Y%m%d}T000000Z"/>'.format(*span) if span else ""
        texts, outage = ByTitle(), ""
        for collection in self.collections(component):
            try:
                text, fault = ("", outage) if outage else self._entries(collection.url, _QUERY.format(component, limit))
            except DaybreakError as error:
                text, fault = "", str(error)
                # Each further collection would wait as long in vain.
                outage = fault if _is_unreachable(error) else ""
            is_aside = collection.is_aside and component == "VEVENT"
            title = f"{collection.title}, not your time" if is_aside else collection.title
            header = f"{ASIDE_HEADER}:{collection.title}\n" if is_aside and text else ""
            texts[title] = texts.get(title, "") + header + text
            if fault:
                self._faults[title] = fault
        return texts, self._faults

    def collections(self, component: Component) -> list[Collection]:
        """The calendar or task list that the address names, or else all of that kind in the account."""
        if component == "VTODO" and self._login.host.endswith(".icloud.com"):
            raise DaybreakError("iCloud does not serve Reminders by CalDAV. Take that address out of `tasks`.")
        url, xml = self._find_entrance()
        principal = _xpath_text(xml, _PRINCIPAL)
        if not _xpath_matches(xml, _IS_CALENDAR):
            if not _xpath_matches(xml, _HOME):
                url, xml = self._request("PROPFIND", self._linked_address(url, xml, _PRINCIPAL), 0)
            url, xml = self._request("PROPFIND", self._linked_address(url, xml, _HOME), 1)
        if failure := _xpath_text(xml, _FAILURE):
            self._faults[""] = f"{self._login.host} did not list every collection ({one_line(failure)})"
        collections = []
        for listed in _xpath_matches(xml, _IS_CALENDAR):
            supported = _xpath_matches(listed, ".//c:supported-calendar-component-set/c:comp/@name")
            if not supported or component in supported:
                address = _absolute_address(url, _xpath_text(listed, "d:href"))
                title = one_line(_xpath_text(listed, ".//d:displayname")) or "calendar"
                collections.append(Collection(address, title, self._is_aside(listed, principal)))
        if not 0 < len(collections) <= MOST_COLLECTIONS:
            found = f"{len(collections)} {'calendars' if component == 'VEVENT' else 'task lists'} for {self._login}"
            raise DaybreakError(f"There are {found}; 1 to {MOST_COLLECTIONS} are read. Name one's address.")
        return collections

    def _is_aside(self, listed: Any, principal: str) -> bool:
        # Google lists only the user's own calendars, and each has a principal of its own.
        owner = "" if self._login.host == GOOGLE_CALDAV else _xpath_text(listed, ".//d:owner/d:href")
        is_anothers = bool(owner and principal) and _comparable_path(owner) != _comparable_path(principal)
        return is_anothers or bool(_xpath_matches(listed, ".//c:schedule-calendar-transp/c:transparent"))

    def _entries(self, url: str, query: str) -> tuple[str, str]:
        """Send a collection the query. Returns its entries' iCalendar text, and why some are missing, if any are."""
        url, xml = self._request("REPORT", url, 1, query)
        texts, failure = _xpath_matches(xml, f"{_DATA}/text()"), _xpath_text(xml, _FAILURE)
        # iCloud lists the collection itself among its entries. Other servers give entries only when asked by name.
        hrefs = (href.strip() for href in _xpath_matches(xml, f"d:response[not({_DATA})]/d:href/text()"))
        lacking, later = [href for href in hrefs if _comparable_path(href) != _comparable_path(url)], []
        if lacking:
            with suppress(DaybreakError):
                names = "".join(f"<d:href>{escape(href)}</d:href>" for href in lacking)
                later = _xpath_matches(self._request("REPORT", url, 1, _MULTIGET.format(names))[1], f"{_DATA}/text()")
        fault = f"{self._login.host} sent only a part of it ({one_line(failure)})" if failure else ""
        if len(later) < len(lacking):
            fault = f"{self._login.host} did not send {plural(len(lacking) - len(later), 'entry', 'entries')}"
        return "".join(f"{text.strip()}\n" for text in texts + later), fault

    def _find_entrance(self) -> tuple[str, Any]:
        """The first address that answers as CalDAV, and its reply: the given one, Nextcloud's or that of RFC 6764."""
        nextcloud = f"{self._url.rstrip('/')}/remote.php/dav/"
        well_known = urljoin(self._url, "/.well-known/caldav")
        has_path = bool(urlsplit(self._url).path.strip("/"))
        errors: list[DaybreakError] = []
        for place in [self._url, nextcloud, well_known] if has_path else [self._url, well_known, nextcloud]:
            # A mistyped collection must not give the whole account in its place.
            if has_path and place == well_known and errors and _http_status(errors[0]) == 404:
                break
            try:
                url, xml = self._request("PROPFIND", place, 0)
                if _xpath_matches(xml, f"{_IS_CALENDAR} | {_PRINCIPAL} | {_HOME}"):
                    return url, xml
            except DaybreakError as error:
                if _http_status(error) == 401 or _is_unreachable(error):
                    raise
                errors.append(error)
        # Where the server points to says more than a page that is missing.
        raise min(errors, key=lambda error: isinstance(error, FetchError), default=self._no_calendars_error())

    def _linked_address(self, url: str, xml: Any, path: str) -> str:
        """The whole address that a reply from `url` gives at that XPath. Raises DaybreakError if it gives none."""
        if not (link := _xpath_text(xml, path)):
            raise self._no_calendars_error()
        return _absolute_address(url, link)

    def _no_calendars_error(self) -> DaybreakError:
        return DaybreakError(f"No calendars are named for {self._login}. Check the address.")

    def _request(self, method: str, url: str, depth: int, body: str = _PROPFIND) -> tuple[str, Any]:
        """Send a request with the login, and follow safe redirects. Returns the last address and its parsed XML."""
        pair = base64.b64encode(f"{self._login.user}:{self._secret.value}".encode(errors="replace")).decode()
        proof = f"Bearer {self._secret.value}" if self._secret.is_token else f"Basic {pair}"
        headers = {"Authorization": proof, "Depth": str(depth), "Content-Type": "application/xml"}
        for _ in range(MAX_REDIRECTS):
            self._check_may_see_secret(url)
            try:
                reply = request(
                    url, method=method, headers=headers, data=body.encode(), origin=self._url, pace=_PACE, follow=False
                )
            except FetchError as error:
                if error.http_status == 401:
                    raise FetchError("blocked", self._login.refusal(self._secret), error.reply) from None
                if error.http_status == 403 and self._login.host == GOOGLE_CALDAV:
                    raise FetchError("blocked", f"{error}. {_GOOGLE_ADVICE}", error.reply) from None
                raise
            if reply.status not in REDIRECTS:
                return url, _parsed_multistatus(reply.body, url)
            url = _absolute_address(url, reply.headers.get("Location", ""))
        raise FetchError("failed", f"{host_of(url)} redirects too many times")

    def _check_may_see_secret(self, url: str) -> None:
        """Raise DaybreakError if the secret would go to `url` unencrypted, or to another host than the named one."""
        # A password may go to another host of its provider, as iCloud needs.
        host, named, kind = host_of(url), host_of(self._url), self._secret.kind
        provider = provider_of(named)
        domain = provider.caldav.partition(".")[2] if provider and provider.caldav != GOOGLE_CALDAV else ""
        if host != named and (self._secret.is_token or not domain or not host.endswith(f".{domain}")):
            raise DaybreakError(f"{named} points to {host}, which got no {kind}. If you trust it, name that server.")
        if not url.lower().startswith("https:") and not is_loopback(url):
            raise DaybreakError(f"{host} would get the {kind} unencrypted, so none was sent. Use https://.")


def _absolute_address(url: str, link: str) -> str:
    """A link's whole address, relative to `url`, with slashes for backslashes."""
    # HTTP libraries end the host at a backslash, and urlsplit does not.
    try:
        return urljoin(url, link.replace("\\", "/"))
    except ValueError:
        raise FetchError("failed", f"{host_of(url)} points to an invalid address") from None


def _comparable_path(href: str) -> str:
    return unquote(re.sub(r"^\w+://[^/]*", "", href)).rstrip("/").lower()


def _http_status(error: DaybreakError) -> int | None:
    return error.http_status if isinstance(error, FetchError) else None


def _is_unreachable(error: DaybreakError) -> bool:
    return isinstance(error, FetchError) and error.kind == "unreachable"


def _parsed_multistatus(body: bytes, url: str) -> Any:
    with suppress(etree.XMLSyntaxError, ValueError):
        found = etree.fromstring(body, etree.XMLParser(resolve_entities=False, huge_tree=True))
        if found.tag == "{DAV:}multistatus":
            return found
    raise FetchError("failed", f"{host_of(url)} did not answer as a CalDAV server does; check the address")


def _xpath_matches(element: Any, path: str) -> list[Any]:
    return list(element.xpath(path, namespaces=_NAMESPACES))


def _xpath_text(element: Any, path: str) -> str:
    return str(element.xpath(f"string({path})", namespaces=_NAMESPACES)).strip()
