"""Sends the waiting reports, as one message to each address, and keeps those that could not be sent."""

from datetime import UTC, datetime, timedelta

from agents.runner.logbook import log
from memory import database, deliveries, incidents, interactions
from memory.deliveries import Delivery
from memory.errors import DaybreakError
from tools.env import env
from tools.locks import held_if_free
from tools.settings import Settings

QUICK_TRIES = 6
SLOW_PAUSE = timedelta(hours=1)
GIVE_UP_AFTER = timedelta(days=3)
LOCK_WAIT_SECONDS = 120


def is_on() -> bool:
    return bool(env("NOTIFY_URLS"))


def has_work() -> bool:
    """Whether any waiting message is due for a try: its first few, or an hour after its last."""
    now = datetime.now(UTC)
    return any(
        message.tried is None or message.attempts < QUICK_TRIES or abs(now - message.tried) >= SLOW_PAUSE
        for message in deliveries.waiting()
    )


def deliver(settings: Settings) -> list[str]:
    """Send the waiting messages, and postpone or give up those that fail. Returns a sentence for each fault."""
    if not has_work():
        return []
    with held_if_free("delivery", LOCK_WAIT_SECONDS) as free:
        messages = deliveries.waiting() if free else []
        faults = _send(messages, settings) if messages and is_on() else {}
        now = datetime.now(UTC)
        for message in messages:
            if message.id not in faults:
                deliveries.close(message)
            elif now - message.queued < GIVE_UP_AFTER or message.attempts < QUICK_TRIES:
                deliveries.postpone(message, now, " ".join(faults[message.id]))
            else:
                agent, queued = interactions.get(message.run).agent, message.queued.astimezone(settings.zone)
                with database.transaction():
                    deliveries.close(message)
                    incidents.note(agent, "undelivered", queued, " ".join(faults[message.id]), message.run)
    return list(dict.fromkeys(f"Not delivered yet. {fault}" for causes in faults.values() for fault in causes))


def _send(messages: list[Delivery], settings: Settings) -> dict[int, list[str]]:
    """Send each address the messages that it has not yet taken. Returns the faults by the id of the message."""
    from agents.runner.delivery import compose
    from agents.runner.delivery.targets import targets

    faults: dict[int, list[str]] = {}
    for target in targets():
        owed = [message for message in messages if not deliveries.has_receipt(message, target.key)]
        if not owed:
            continue
        runs = [interactions.get(message.run) for message in owed]
        title = compose.subject_line(runs)
        body = compose.mail_html(runs) if target.is_mail else compose.push(runs, titles=settings.delivery.titles)
        try:
            target.send(title, body)
        except DaybreakError as error:
            log(f"not delivered: {error}")
            for message in owed:
                faults.setdefault(message.id, []).append(str(error))
        else:
            deliveries.add_receipts(owed, target.key)
            log(f"delivered to address {target.place}: {title}")
    return faults
