"""What a column's name says about its role. A name is only ever one sign, beside how the column behaves."""

import re

from bvdesk.tables.column_types import ID_NAME

_WHO = (
    r"subj(ect)?|person|individual|patient|participant|respondent|student|pupil|child|user|customer|client|employee|"
    r"worker|player|speaker|animal|household|family|firm|company"
)
_NUMBER = r"id|no|nr|num|number|name|code"
_SUBJECT = re.compile(rf"({_WHO})([\s_.-]?({_NUMBER}))?|id({_NUMBER}|{_WHO})|(p|s|u|hh|pat|case|unit)id", re.IGNORECASE)
_UNIT = re.compile(
    r"(school|classroom|hospital|clinic|cent(er|re)|site|farm|plot|herd|litter|brood|cage|tank|dog|cow|pig|rat|mouse|tree|"
    r"plant|batch|lot|run|session|trial|recording|specimen|sample|unit|device|machine|engine|group|cluster)"
    rf"([\s_.-]?({_NUMBER}))?",
    re.IGNORECASE,
)
_TIME = re.compile(r"t|(.*[\s_.-])?(time|timestamp|date|year|yr|month|week|day|period|quarter|step)", re.IGNORECASE)
_CYCLE = re.compile(r"(.*[\s_.-])?(weekday|hour|season)", re.IGNORECASE)
_CALENDAR = re.compile(r"(year|yr|month|quarter)$", re.IGNORECASE)
_OTHER_EVENT = re.compile(r"birth|born|dob|buil[td]|found|expir", re.IGNORECASE)
_PLACE = re.compile(
    r"(.*[\s_.-])?(lat(itude)?|lon(g|gitude)?|lng|(east|north)(ing)?|depth|distance|position|coord)([\s_.-].*)?",
    re.IGNORECASE,
)


def names_subject(name: str) -> bool:
    return names_individual(name) or bool(ID_NAME.search(name))


def names_individual(name: str) -> bool:
    """Say whether a name is that of a subject, and not of an id that a kind or a category might have as well."""
    return bool(_SUBJECT.fullmatch(name))


def names_unit(name: str) -> bool:
    """Say whether a name is that of something by which rows are often collected, though it may be an ordinary category."""
    return bool(_UNIT.fullmatch(name))


def names_time(name: str) -> bool:
    return bool(_TIME.fullmatch(name))


def names_cycle(name: str) -> bool:
    return bool(_CYCLE.fullmatch(name))


def names_calendar(name: str) -> bool:
    return bool(_CALENDAR.search(name))


def names_other_event(name: str) -> bool:
    """Say whether a time is that of something else than the row's recording, such as a birth."""
    return bool(_OTHER_EVENT.search(name))


def names_place(name: str) -> bool:
    return bool(_PLACE.fullmatch(name))
