"""What a column's name suggests. It is only ever a reason to withhold the column."""

import re
from enum import Enum, auto


class Hint(Enum):
    NAME = auto()
    """People's names, as in `pat_lname`."""
    PERSON_KEY = auto()
    """Something that each person has one of, as in `patient_id` or `email`."""
    PERSON = auto()
    """A word for a person that may also mean something else, as `subject` does."""
    KEY = auto()
    """The key of anything, as in `ward_id`."""
    LABEL = auto()
    """The name or address of anything."""
    ROW = auto()
    """Row numbers."""


_PERSON = (
    "pa[tsczk]+ient(en|e)?|pat|pt|potilas|subject|subj|usubj|persoo?n(en|a)?|participant|resident"
    "|respondent|customer|kunden?|[ck]lient(en|e)?|member|user|employee|student|doctor|physician"
)
_NUMBER = "id|key|no|nr|nbr|num|number|num+ero?"
_NAME = "name|navn|namn|naam|nom|nombre|nome"
_PATTERNS = {
    Hint.NAME: (
        r"(.* )?((first|last|given|family|middle|maiden|full|sur|fore) ?name|[fl]name"
        r"|(vor|nach|familien|geburts)name|(f[oö]r|e[tf]ter)na[vm]n|(voor|achter)naam|pr[eé]nom"
        r"|apellidos?|cognome|sobrenome|nazwisko|(etu|suku)nimi)( \d)?"
        rf"|({_PERSON})s? ?({_NAME})|({_NAME}) ({_PERSON})"
    ),
    Hint.PERSON_KEY: (
        rf"({_PERSON})s? ?({_NUMBER}|code)|({_NUMBER}) ({_PERSON})|patient|participant|[pe]?id|seqn"
        r"|(.* )?(mrn|ssn|email|phone|fnr|pnr|cpr|bsn|l[øö]penr|lopnr|fødselsnummer)"
    ),
    Hint.PERSON: _PERSON,
    Hint.KEY: (
        r"(.* )?(id|uid|uuid|guid|identifier)|id .*|key"
        rf"|(record|case|account|encounter|row|nhs|serial|passport) ?({_NUMBER})"
    ),
    Hint.LABEL: f"{_NAME}|first|last|maiden|(.* )?(ad+res+e?|street)( \\d)?",
    Hint.ROW: "index|row|row ?names?",
}


def hint_in(name: str) -> Hint | None:
    """`PassengerId` and `passenger_id` are the same words."""
    words = " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()
    return next((hint for hint, it in _PATTERNS.items() if re.fullmatch(it, words)), None)
