"""Numbers as people write them."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property

from schemas.errors import SettingsError

Texts = Callable[[], Iterator[tuple[int, str]]]
"""Reads a log again from its start, for the lines and texts of some of its fields."""

_PLAIN = re.compile(r"[+-]?[0-9]{1,30}")
_EITHER = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_SHAPES = {
    mark: re.compile(
        rf"[+-]?([0-9]*|[1-9][0-9]{{0,2}}([{others}][0-9]{{2,3}})*[{others}][0-9]{{3}})"
        rf"([{mark}][0-9]*)?([eE][+-]?[0-9]{{1,3}})?"
    )
    for mark, others in ((".", ",' \u00a0\u202f\u2019"), (",", ".' \u00a0\u202f\u2019"))
}
_LOOKALIKES = {wide: wide - 0xFEE0 for wide in range(0xFF0B, 0xFF1A)} | {0x2212: ord("-")}
_ACCOUNTANTS_MINUS = re.compile(r"\((.+)\)|(.+)-")
_TRUTH = {"true": 1, "false": 0}


class Numbers:
    """Reads one log's numbers. `1,234` is settled by the log's other numbers, or refused."""

    def __init__(
        self, log: str, decimal: str | None, commas_likely: bool, texts: Texts | None
    ) -> None:
        self._log = log
        self._stated = decimal
        self._commas_likely = commas_likely
        self._texts = texts

    def read(self, text: str) -> int | float:
        if _PLAIN.fullmatch(text):
            return int(text)
        if (truth := _TRUTH.get(text.lower())) is not None:
            return truth
        text = _plainly(text)
        if _PLAIN.fullmatch(text):
            return int(text)
        marks = self._stated or (self._mark(text) if _EITHER.fullmatch(text) else _marks(text))
        if not marks or len(text) > 60 or not _SHAPES[marks[0]].fullmatch(text):
            raise ValueError("not a number")
        digits = re.sub(rf"[^-+0-9eE{marks[0]}]", "", text).replace(",", ".")
        try:
            return float(digits)
        except ValueError:
            raise ValueError("not a number") from None

    def _mark(self, unclear: str) -> str:
        if self._texts is None and "," in unclear:
            raise ValueError("a fraction or thousands? Set `decimal` under [input] in the mapping")
        return self._settled

    @cached_property
    def _settled(self) -> str:
        proof: dict[str, str] = {}
        unclear: dict[str, str] = {}
        for line, written in self._texts() if self._texts else ():
            text = _plainly(written)
            if _EITHER.fullmatch(text):
                unclear.setdefault(text[-4], f"{text} on line {line}")
            elif len(marks := _marks(text)) == 1:
                proof.setdefault(marks, f"{text} on line {line}")
        if len(proof) == 1:
            return next(iter(proof))
        if not proof and "," not in unclear and not self._commas_likely:
            return "."
        example = unclear.get(",") or unclear.get(".", "a number")
        both = f", since the log has both {' and '.join(proof.values())}" if proof else ""
        raise SettingsError(
            f"{self._log}: {example} could be a fraction or a number of thousands{both}. "
            'Set decimal = "." or decimal = "," under [input] in a mapping file'
        )


def _plainly(text: str) -> str:
    """
    >>> _plainly("(1.5)"), _plainly("1.5-"), _plainly("\\u2212\\uff17")
    ('-1.5', '-1.5', '-7')
    """
    text = text.translate(_LOOKALIKES)
    negative = _ACCOUNTANTS_MINUS.fullmatch(text)
    return f"-{negative[1] or negative[2]}" if negative else text


def _marks(text: str) -> str:
    """The decimal marks under which a text is a number."""
    return "".join(m for m, shape in _SHAPES.items() if len(text) <= 60 and shape.fullmatch(text))
