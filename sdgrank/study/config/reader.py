"""Single values of a study file. None stands for one that is absent or already found faulty."""

from sdgrank.core.canonical import Json
from sdgrank.core.phrases import quoted
from sdgrank.spec.build import Reader
from sdgrank.spec.fault import Fault, KeyPath, dotted


class StudyReader(Reader):
    def positive(self, text: str | None, path: KeyPath) -> float | None:
        number = self.number(text, path)
        if number is not None and not 0 < number <= 10**9:
            message = f"{dotted(path)} must be above 0 and at most a billion, not {quoted(text)}."
            self.faults.append(Fault(path, "schema", message))
            return None
        return None if number is None else float(number)


def words(value: Json) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(word or "" for word in value or ())


def settings(value: Json) -> dict[str, str]:
    return {key: text for key, text in (value or {}).items() if text is not None}
