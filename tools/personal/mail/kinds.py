"""Tells by its headers whether a person, a list or a machine wrote a message."""

import re
from email.message import Message
from itertools import islice

from memory.message import Address, Kind
from tools.formats.mime import Contents, addresses, raw_header

# An alias service may keep a list's headers under names of its own.
_LIST_HEADER = re.compile(r"(?i)list-(?:id|post)|.+-original-list-(?:id|post|unsubscribe)")
_AUTOMATIC_HEADERS = ("X-Autoreply", "X-Autorespond", "X-Failed-Recipients")
# Mailboxes that by convention nobody reads, and those of a firm's desks (RFC 2142 and its like).
_UNATTENDED = re.compile(r"(?:.*[-_.+])?(?:no[-_.]?reply|do[-_.]?not[-_.]?reply|mailer-daemon|postmaster)(?![a-z])")
_DESK = re.compile(r"(?:info|support|sales|marketing|help|service|contact|hello|billing|accounts|orders?|team|admin)@")
# An alias service names itself in the headers that it adds, or wraps the writer's address in one of its own.
_ALIAS_SERVICE_HEADER = re.compile(r"x-(?:anonaddy|simplelogin|icloud-hme)\b")
_ORIGINAL_SENDER_HEADER = re.compile(r"(?:x-)?\w{2,}-(?:original|envelope)-(?:sender|from)")
_WRAPPED_ADDRESS = re.compile(r"\w(?:=|_at_|\.at\.)[\w-]+[._][\w.-]+@")
_ADDRESS_AS_NAME = re.compile(r"\w(?:@| at |\(a\))[\w-]+\.\w")
_ALIAS_SERVICES = "addy.io simplelogin.io proton.me duckduckgo.com relay.firefox.com"
_LINK_HOST = re.compile(r"(?:://|mailto:[^@>]*@)([\w.-]+)")


def kind_of(message: Message, contents: Contents, text: str) -> Kind:
    """Whether the message is personal, a list's, automatic, an invitation or spam. `text` is without quotes."""
    if raw_header(message, "X-Spam-Flag").strip().lower() == "yes":
        return "spam"
    precedence = raw_header(message, "Precedence").strip().lower()
    if any(map(_LIST_HEADER.fullmatch, message.keys())) or precedence in ("bulk", "list", "junk"):
        return "list"
    if "List-Unsubscribe" in message and not _unsubscribes_alias(message, contents.sender):
        return "list"
    if any(file.content_type == "text/calendar" for file in contents.files) and not contents.enclosed:
        return "invitation"
    submitted = raw_header(message, "Auto-Submitted").partition(";")[0].strip().lower()
    is_response = submitted == "auto-replied" or precedence == "auto_reply"
    if is_response or any(name in message for name in _AUTOMATIC_HEADERS) or _is_delivery_report(message):
        return "automatic"
    is_generated = submitted not in ("", "no")
    if not is_generated and not _UNATTENDED.match(contents.sender.address.partition("@")[0]):
        return "personal"
    writers = addresses(message, "Reply-To")[:1]
    return "personal" if writers and _is_form(contents.sender, writers[0], text, is_generated) else "automatic"


def _is_delivery_report(message: Message) -> bool:
    """Whether the message is a bounce or a read receipt. One that a person encloses lies deeper, and is none."""
    return any(part.get_content_type() == "multipart/report" for part in islice(message.walk(), 2))


def _unsubscribes_alias(message: Message, sender: Address) -> bool:
    """Whether List-Unsubscribe is an alias service's, which adds one to a person's mail as well."""
    if raw_header(message, "X-SimpleLogin-Unsubscribe-Behaviour").strip() == "original-behaviour":
        return False
    names = [name.lower() for name in message]
    known = [name for name in names if _ALIAS_SERVICE_HEADER.match(name)]
    services = [*known, *filter(_ORIGINAL_SENDER_HEADER.fullmatch, names)]
    mailbox, _, domain = sender.address.partition("@")
    is_wrapped = _WRAPPED_ADDRESS.search(sender.address) or _ADDRESS_AS_NAME.search(sender.name)
    if known or (is_wrapped and _organisation(domain) not in f"{mailbox} {sender.name.lower()}"):
        services += [domain, _ALIAS_SERVICES]
    hosts = _LINK_HOST.findall(raw_header(message, "List-Unsubscribe").lower())
    return bool(hosts and services) and all(_organisation(host) in " ".join(services) for host in hosts)


def _is_form(sender: Address, writer: Address, text: str, is_generated: bool) -> bool:
    """Whether a machine's message passes on what the `writer` in its Reply-To typed, as a contact form does.

    Reply-To then names an outsider, as the form's fields in `text` often do.
    """
    if _UNATTENDED.match(writer.address.partition("@")[0]) or writer.address == sender.address:
        return False
    lines = [line.lower().strip(" *") for line in text.splitlines()]
    values = {value.strip(" *<>") for line in lines for value in (line, *re.split(r"[:：<]", line)[1:3])}
    has_address = writer.address in values or any(line.split()[1:] == [writer.address] for line in lines)
    has_name = bool(writer.name) and writer.name != sender.name and writer.name.lower() in values
    if _organisation(writer.address.partition("@")[2]) == _organisation(sender.address.partition("@")[2]):
        return has_address and has_name
    return has_address or not (is_generated or _DESK.match(writer.address))


def _organisation(host: str) -> str:
    """The registered name within a host name: "shop" of mail.shop.com and of shop.co.uk."""
    return re.sub(r"(?:\.(?:com?|org|net|gov|edu|ac|ne|or)(?=\.\w\w$))?\.\w+$", "", host).rpartition(".")[2]
