"""Tells what a mail folder is for, by the flags and names that mail programs give their own folders."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import Literal

from tools.text import fold

# "filed" is a folder of the user's own, and "all" repeats every other folder, as Gmail's All Mail does.
# "unwanted" is junk, and whatever else is not worth reading.
Role = Literal["inbox", "filed", "sent", "archive", "all", "trash", "drafts", "unwanted"]

_FLAGS: dict[str, Role] = {r"\sent": "sent", r"\drafts": "drafts", r"\trash": "trash", r"\archive": "archive"}
_FLAGS |= {r"\all": "all", r"\junk": "unwanted", r"\flagged": "unwanted", r"\important": "unwanted"}
_NAMES: dict[Role, str] = {
    "drafts": "drafts?|outbox|unsent messages|entwurfe?|postausgang|brouillons?|boite d.envoi|borrador(es)?|bozz[ae]"
    "|rascunhos?|concepten|utkast|kladder|luonnokset|(wersje|kopie) robocze|koncepty|taslaklar|черновики"
    "|下書き|草稿箱?|임시보관함",
    "unwanted": "junk( e?-?mail|-e-mail)?|spam|bulk( mail)?|templates|vorlagen|spamverdacht|(courrier )?indesirables?"
    "|pourriel|(correo )?no deseado|posta indesiderata|lixo eletronico|ongewenste e-mail|skrappost|спам"
    "|sync issues|conversation history|rss (feeds|subscriptions)|迷惑メール|垃圾邮件|垃圾郵件|스팸함",
    "trash": "trash|bin|deleted( items| messages)?|papierkorb|geloscht(e (elemente|objekte))?|corbeille"
    "|elements supprimes|papelera|(elementos|itens) (eliminados|excluidos)|cestino|posta eliminata|lixeira|lixo"
    "|prullen(bak|mand)|verwijderde items|papperskorg(en)?|borttaget|papirkurv|slettet post|slettede elementer"
    "|roskakori|kosz|elementy usuniete|kos|cop kutusu|корзина|удаленные"
    "|ゴミ箱|削除済みアイテム|已删除(邮件)?|垃圾桶|휴지통",
    "sent": "sent([ _-]?(mail|items|messages))?|gesendet(e (elemente|objekte))?|(elements |messages )?envoyes?"
    "|(elementos |itens |e-mails |correio )?enviad[oa]s?|(posta )?inviat[ai]|verzonden( items| berichten)?|skickat"
    "|sendt(e elementer| post| e-post)?|lahetetyt|(elementy )?wys[lł]ane|odeslan[ae]( posta)?|gonderilmis postalar"
    "|отправленные|送信済み(メール|アイテム)?|已发(送|邮件|送邮件)|寄件備份|보낸편지함",
    "inbox": "inbox|posteingang|boite de reception|recibidos|(bandeja|caixa) de entrada|posta in arrivo|postvak in"
    "|inkorg(en)?|indbakke|innboks|postilaatikko|saapuneet|odebrane|dorucena posta|gelen kutusu|входящие"
    "|受信トレイ|收件[箱匣]|받은편지함",
    "archive": "archive[sd]?|archiv(iert|ados?|o|io|iat[io])?|arquiv(o|o morto|ad[oa]s?)|archief|gearchiveerd"
    "|arkiv(erat|erade|eret|ert)?|arkisto(itu)?|archiwum|zarchiwizowane|архив(ированные)?|アーカイブ(済み)?|已归档",
    "all": "all mail|alle (nachrichten|e-?mails?|berichten|e-post)|tous les messages|todos os e-mails|todo o correio"
    "|tutti i messaggi|all e-post|alla mail|kaikki viestit|vsechny zpravy|tum postalar|вся почта"
    "|すべてのメール|所有邮件|全部郵件|전체보관함",
}
_MARK_LABELS = fold(
    r"important[ei]?s?|starred|opened|unread|snoozed|chats?|imap_.*|[ck]at[ei]gor[a-z]+[ :].*"
    r"|wichtig|markiert|geoffnet|ungelesen"
    r"|suivis|ouverts?|non lus?|destacados?|abiertos?|no leidos?|speciali|apert[io]|da leggere|non lett[io]|com estrela"
    r"|abert[oa]s?|nao lid[oa]s?|belangrijk|met ster|geopend|ongelezen|viktigt?|stjarnmarkt|oppnade|olasta?|wazne"
    r"|otwarte|nieprzeczytane|важ[а-я]+|помеченные|открытые|непрочитанные|категория.*|重要|スター付き|開封済み|未読|カテゴリ.*"
)
_GMAIL = re.compile(r"\[(gmail|google mail)\]")
# The user may have a folder Shared/Family too, but Shared/bob/Sent is Bob's.
_OF_OTHERS = re.compile(r"(other users|(shared|public) folders|#(shared|public|users?|news)|(shared|users?)/.+)/.+")


def role_of_folder(name: str, flags: Collection[str] = ()) -> Role:
    """The role of a folder, by its special-use flags or its whole name within the account, such as "INBOX.Sent"."""
    if flagged := [_FLAGS[flag.lower()] for flag in flags if flag.lower() in _FLAGS]:
        return flagged[0]
    top, *below = re.split(r"[./]", fold(name).strip("./"))
    if below and is_gmail(top):
        # Gmail allows only its own folders here, so an unknown one is a view of All Mail.
        return "unwanted" if is_mark(below[0]) else role_by_name(below[0]) or "all"
    if below and role_by_name(top) == "inbox":
        top, *below = below
    if _OF_OTHERS.fullmatch("/".join([top, *below])):
        return "unwanted"
    return role_by_name(top) or ("archive" if "archive" in map(role_by_name, below) else "filed")


@lru_cache(maxsize=1024)
def role_by_name(name: str) -> Role | None:
    """The role that mail programs mean by one level of a folder's name, such as "Sent Items"."""
    return next((role for role, names in _NAMES.items() if re.fullmatch(fold(names), fold(name))), None)


def role_by_labels(labels: Iterable[str]) -> Role:
    """The role of a Gmail message that has these labels. One without any lies in All Mail alone."""
    order: list[Role] = ["drafts", "unwanted", "trash", "sent", "inbox", "filed", "archive", "all"]
    places = [label for label in labels if not is_mark(label)]
    return min(map(role_of_folder, places), key=order.index, default="archive")


@lru_cache(maxsize=1024)
def is_mark(label: str) -> bool:
    """Whether this is a label such as Starred or [Gmail]/Important, which is no place for a message."""
    return bool(re.fullmatch(_MARK_LABELS, _GMAIL.sub("", fold(label)).lstrip("/")))


def is_gmail(name: str) -> bool:
    return bool(_GMAIL.fullmatch(name.lower()))
