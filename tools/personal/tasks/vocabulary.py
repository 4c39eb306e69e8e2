"""The words that task lists use for their columns, states and priorities, in the languages of their apps' exports."""

import re
from typing import NamedTuple

from tools.tables import column_name
from tools.text import fold, shorten


def _terms(listing: str) -> frozenset[str]:
    return frozenset(map(fold, listing.split(",")))


def _columns(listing: str) -> tuple[str, ...]:
    return tuple(column_name(term) for term in listing.split(","))


# Within each kind of column, the earlier name wins.
TASK_COLUMNS = _columns(
    "task, task name, task title, tasks, to do, to dos, to do item, action item, aufgabe, aufgaben, aufgabenname, "
    "tâche, tâches, nom de la tâche, tarea, tareas, nombre de la tarea, attività, compito, tarefa, taak, uppgift, "
    "opgave, oppgave, zadanie, úkol, tehtävä, задача, 任务, タスク, 할 일"
)
TITLE_COLUMNS = (
    *_columns("title, titel, titre, título, titolo, tytuł, название, заголовок, 标题, タイトル, 제목"),
    *TASK_COLUMNS,
    *_columns(
        "subject, betreff, objet, asunto, oggetto, assunto, onderwerp, ämne, emne, temat, тема, 主题, 件名, summary, "
        "name, card name, item name, nom, nombre, nome, naam, namn, nazwa, 名称, content, text, what, was, item, "
        "action, activity, assignment, chore, job, task description, description, beschreibung, bezeichnung, "
        "descripción, descrizione, descrição, omschrijving"
    ),
)
DUE_COLUMNS = _columns(
    "due, due date, due on, due at, due by, date due, due date time, due day, deadline, target date, do by, "
    "complete by, finish by, by when, fällig, fällig am, fällig bis, faellig, faellig am, fälligkeit, "
    "fälligkeitsdatum, frist, termin, échéance, date d'échéance, date limite, vencimiento, fecha de vencimiento, "
    "fecha límite, fecha de entrega, vence, plazo, scadenza, data di scadenza, data scadenza, prazo, vencimento, "
    "data de vencimento, data limite, vervaldatum, einddatum, förfallodatum, forfaldsdato, forfallsdato, määräpäivä, "
    "срок, дедлайн, 截止日期, 期限, 期日, 締切, 마감일"
)
# A due date only where the list has no better column.
DAY_COLUMNS = _columns("date, when, by, end date, target, wann, bis, datum, quand, fecha, data, dato, дата, 日期, 日付")
STATUS_COLUMNS = _columns(
    "status, state, task status, progress, zustand, stand, statut, état, estado, stato, situação, stan, tila, статус, "
    "состояние, 状态, ステータス, 状態, 상태"
)
# Hold a tick, or the day on which it was finished.
DONE_COLUMNS = _columns(
    "done, is done, completed, complete, is completed, is complete, finished, checked, check, closed, due complete, "
    "completed at, completed on, completed time, completed date, completed date time, date completed, completion date, "
    "done at, done on, done date, erledigt, erledigt am, fertig, abgeschlossen, fait, terminé, terminée, terminé le, "
    "hecho, hecha, completado, completada, fatto, completato, feito, concluído, concluída, klaar, gedaan, voltooid, "
    "klar, zrobione, выполнено, готово, 完成, 完了, 완료"
)
DROPPED_COLUMNS = _columns("deleted, is deleted, trashed, cancelled, canceled, archived, is archived")
PERCENT_COLUMNS = _columns(
    "% complete, % completed, % done, percent complete, % erledigt, % abgeschlossen, % achevé, % completado, "
    "complete %, completed %, done %, progress, progress %, % progress, percent done, fortschritt, fortschritt %"
)
PRIORITY_COLUMNS = _columns(
    "priority, prio, pri, priority level, importance, priorität, prioritaet, wichtigkeit, priorité, prioridad, "
    "priorità, prioridade, prioriteit, prioritet, priorytet, приоритет, 优先级, 優先度, 우선순위"
)
PROJECT_COLUMNS = _columns(
    "project, project name, list name, list, client, projekt, liste, projet, proyecto, progetto, projeto, проект, 项目"
)
SCHEDULED_COLUMNS = _columns("scheduled, scheduled date, scheduled for, planned, planned date, do date, do on, geplant")
START_COLUMNS = _columns(
    "wait, start, start date, starts, start date time, threshold, defer, defer date, deferred until, beginnt am, "
    "startdatum, début, date de début, fecha de inicio, data inizio, data de início, begindatum"
)
REPEAT_COLUMNS = _columns("repeat, repeats, recurrence, recurring, recur")
# Parts of the names of date columns that are known not to be due dates.
OTHER_DATES = re.compile(
    "creat|start|begin|add|entry|entered|modif|edit|updat|schedul|remind|wait|defer|complet|erstellt|debut|inicio"
    "|^(?:planned|planneddate|dodate|doon|geplant|threshold)$"
)

NO_DATE = _terms(
    ", -, --, —, –, ?, none, null, nil, nan, nat, false, n/a, na, no date, no due date, not set, tbd, tba, asap, "
    "someday, later, never, anytime, whenever, ongoing, ohne, keine, keines, aucune, ninguna, nessuna, geen"
)
TICKED = _terms(
    "x, [x], true, t, yes, y, 1, 1.0, ✓, ✔, ✅, ☑, ☒, √, ja, j, wahr, waar, oui, vrai, sí, sim, verdadero, vero, да"
)
UNTICKED = _terms(
    ", -, [ ], [], ☐, ⬜, □, false, f, no, n, 0, 0.0, none, null, nein, nee, nej, falsch, onwaar, non, faux, não, "
    "falso, нет"
)
# What Logseq and the usual Org set-ups put before a title.
KEYWORDS = "TODO|NEXT|NOW|LATER|DOING|STARTED|IN-PROGRESS|WAITING|WAIT|HOLD|SOMEDAY|DONE|CANCELLED|CANCELED"
_STATES = {
    "open": "open, opened, reopened, todo, to do, pending, new, active, next, next up, up next, now, later, soon, "
    "today, doing, started, not started, not yet started, unstarted, in progress, in process, progress, wip, ongoing, "
    "underway, working, working on it, needs action, not done, undone, incomplete, not complete, not completed, "
    "uncompleted, unfinished, unchecked, outstanding, waiting, wait, waiting for, waiting on someone else, "
    "waiting on others, blocked, stuck, on hold, hold, paused, deferred, postponed, delayed, delegated, backlog, "
    "planned, planning, scheduled, someday, maybe, inbox, ready, review, in review, needs review, testing, draft, "
    "assigned, overdue, late, due, at risk, on track, off track, urgent, offen, neu, ausstehend, in arbeit, "
    "in bearbeitung, nicht begonnen, nicht gestartet, nicht erledigt, unerledigt, zu erledigen, begonnen, wartet, "
    "wartend, wartet auf jemand anderen, zurückgestellt, geplant, à faire, en cours, en attente, ouvert, ouverte, "
    "non commencé, non commencée, pas commencé, différée, pendiente, por hacer, en curso, en progreso, en proceso, "
    "abierto, abierta, sin empezar, no iniciada, no comenzada, en espera, da fare, in corso, aperto, aperta, "
    "in attesa, non iniziata, pendente, a fazer, em andamento, aberto, não iniciada, te doen, bezig, niet gestart, "
    "att göra, pågår, öppen, do zrobienia, w toku, в работе, открыта, новая, не начата, 待办, 进行中, 未开始, 未完成, "
    "未着手, 進行中, 未完了, 진행 중",
    "done": "done, completed, complete, finished, closed, resolved, fixed, shipped, delivered, submitted, paid, "
    "checked, erledigt, fertig, abgeschlossen, geschlossen, fait, faite, fini, finie, terminé, terminée, achevé, "
    "achevée, hecho, hecha, completado, completada, terminado, terminada, finalizado, finalizada, listo, cerrado, "
    "fatto, fatta, completato, completata, finito, feito, feita, concluído, concluída, klaar, gedaan, voltooid, "
    "afgerond, klar, färdig, færdig, ferdig, zrobione, gotowe, hotovo, valmis, выполнено, выполнена, готово, "
    "сделано, 完成, 已完成, 完了, 완료",
    "cancelled": "cancelled, canceled, deleted, removed, dropped, abandoned, archived, obsolete, skipped, rejected, "
    "duplicate, won't do, wont do, wontfix, won't fix, not needed, abgebrochen, storniert, abgesagt, verworfen, "
    "annulé, annulée, cancelado, cancelada, annullato, annullata, geannuleerd, anulowane, отменено, 已取消, 中止",
}
_STATE_BY_WORD = {column_name(word): state for state, words in _STATES.items() for word in _terms(words)}

# The open states of a task that is not the user's to do now.
_ON_HOLD = _columns(
    "waiting, wait, waiting for, waiting on, waiting on someone else, waiting on others, blocked, on hold, hold, "
    "paused, deferred, postponed, delegated, someday, maybe, someday maybe, wartet, wartend, "
    "wartet auf jemand anderen, zurückgestellt, en attente, différée, en espera, in attesa"
)
# Names of files and headings that say nothing of a task's project.
_ANY_LIST = TASK_COLUMNS + _columns(
    "today, inbox, index, readme, notes, next, next actions, actions, action items, list, export, my tasks, task list"
)
# After these words, a tag belongs to the title.
_NEEDS_AN_OBJECT = frozenset({"a", "about", "and", "at", "for", "from", "in", "of", "on", "the", "to", "with"})
_VERBS = frozenset({"ask", "call", "email", "meet", "pay", "phone", "ping", "text", "thank", "visit"})


def is_on_hold(name: object) -> bool:
    """Whether a status, keyword, tag or heading says that a task is waiting, paused or for some day."""
    return column_name(str(name)) in _ON_HOLD


def names_a_project(name: str) -> bool:
    """Whether the name of a file, list or heading says more than "Inbox" or "Tasks" does."""
    return column_name(name) not in _ANY_LIST


def named_state(text: str) -> str | None:
    """The state "open", "done" or "cancelled" that a word names, whatever emoji or number is beside it; else None."""
    return _STATE_BY_WORD.get(column_name(text).lstrip("0123456789"))


def read_state(value: object) -> str | None:
    """The state that a status cell means: a word, a tick or a percentage. None when it is none that we know."""
    text = "" if value is None else fold(str(value))
    if text in UNTICKED:
        return "open"
    if text in TICKED:
        return "done"
    if match := re.fullmatch(r"(\d{1,3})(?:[.,]\d+)? ?%", text):
        return "done" if int(match[1]) >= 100 else "open"
    return named_state(text)


def without_tags(title: str, tag: re.Pattern[str]) -> str:
    """The title without the tags at its ends. Those that it needs stay, as in "Ask @landlord about +heating"."""
    words = title.split()
    plain = [at for at, word in enumerate(words) if not tag.fullmatch(word)]
    if not plain:
        return " ".join(words)
    first, last = plain[0], plain[-1]
    is_unfinished = words[last].lower() in _NEEDS_AN_OBJECT or (first == last and words[last].lower() in _VERBS)
    return " ".join(words[first : last + 1 + is_unfinished])


class Priority(NamedTuple):
    """A priority mark with its rank on a scale that all formats share, so that lists can be merged."""

    rank: int
    label: str | None


HIGHEST = Priority(0, "highest")
HIGH = Priority(10, "high")
MEDIUM = Priority(20, "medium")
UNMARKED = Priority(50, None)
LOW = Priority(60, "low")
LOWEST = Priority(70, "lowest")

_PRIORITY_WORDS = {
    HIGHEST: "highest, very high, top, urgent, critical, blocker, asap, !!!, 🔺, 🔥, dringend, sehr hoch, kritisch, "
    "urgente, critique, critica, срочно, 紧急, 緊急",
    HIGH: "high, h, hi, important, major, must, starred, !!, !, ⏫, 🔴, ⭐, hoch, wichtig, haute, haut, élevée, élevé, "
    "alta, alto, hoog, hög, høj, wysoki, высокий, 高",
    MEDIUM: "medium, m, med, mid, middle, moderate, should, 🔼, 🟡, 🟠, mittel, moyenne, moyen, media, medio, "
    "gemiddeld, medel, średni, средний, 中",
    UNMARKED: "none, normal, normale, normaal, no priority, undefined, null, n/a, false, -",
    LOW: "low, l, lo, minor, could, 🔽, 🟢, niedrig, gering, basse, bas, faible, baja, bajo, bassa, baixa, laag, låg, "
    "lav, niski, низкий, 低",
    LOWEST: "lowest, very low, trivial, someday, ⏬",
}
_PRIORITY_BY_WORD = {word: priority for priority, words in _PRIORITY_WORDS.items() for word in _terms(words)}


def lettered(letter: str) -> Priority:
    """The priority of a letter from A to Z. As in todo.txt, any letter comes before a task without one."""
    return Priority(_rank_of_place(ord(letter.upper()) - ord("A") + 1), letter.upper())


def _rank_of_place(place: int) -> int:
    """The rank of the nth priority: the first is high, the second medium, and the rest still above unmarked."""
    return place * HIGH.rank if place <= 2 else min(MEDIUM.rank + place - 2, UNMARKED.rank - 1)


def read_priority(value: object) -> Priority:
    """The priority that a word, letter or number means. An unknown mark keeps its label, and ranks as none."""
    if isinstance(value, Priority):
        return value
    if value is None or not (text := fold(str(value))):
        return UNMARKED
    words = " ".join(re.findall(r"[^\W\d]+", text.replace("priority", "")))
    for spelling in (text, words, text[0] if not text[0].isalnum() else ""):
        if spelling in _PRIORITY_BY_WORD:
            return _PRIORITY_BY_WORD[spelling]
    if match := re.fullmatch(r"(?:p|prio|priority|#)? ?(\d{1,3})(?:[.,]0+)?", text):
        return Priority(_rank_of_place(int(match[1])), str(int(match[1])))
    if re.fullmatch(r"\(?[a-z]\)?", text):
        return lettered(words)
    return Priority(UNMARKED.rank, shorten(str(value), 20))
