"""Dates as pairing programs write them: TRF asks for year/month/day, and few keep to it."""

import re
from collections.abc import Iterator
from datetime import date

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
# Two digits from here on are of the last century.
_FIRST_SHORT_YEAR = 70


def read_date(text: str, near: str | None = None) -> str | None:
    """Return a date as in PGN. Of several readings take the usual one, or that nearest to *near*.

    >>> [read_date(text) for text in ("28. 07. 2005", "May 29, 2020", "24/11/23", "soon")]
    ['2005.07.28', '2020.05.29', '2024.11.23', None]
    >>> read_date("23.11.24", near="2024.11.22")
    '2024.11.23'
    """
    readings = list(_readings(text))
    if near:
        other = date.fromisoformat(near.replace(".", "-"))
        readings.sort(key=lambda day: abs(day - other))
    return f"{readings[0]:%Y.%m.%d}" if readings else None


def read_birth(text: str) -> str | None:
    """Return a date of birth, or the year where no more is given.

    >>> [read_birth(text) for text in ("2014/00/00", "1978", "1990/05/17", "0000/00/00")]
    ['2014', '1978', '1990.05.17', None]
    """
    year = re.search("(?:19|20)[0-9]{2}", text)
    return year and (read_date(text) or year[0])


def _readings(text: str) -> Iterator[date]:
    text = re.sub(r"^([0-9]{4})([0-9]{2})([0-9]{2})$", r"\1/\2/\3", text.strip().lower())
    numbers = re.findall("[0-9]{1,4}", text)[:3]
    named = next((number for number, name in enumerate(_MONTHS, 1) if name in text), None)
    if named and len(numbers) > 1:
        numbers = [numbers[0], str(named), numbers[1]]
    if len(numbers) < 3:
        return
    first, second, third = numbers
    orders = [(first, second, third), (third, second, first), (third, first, second)]
    for year, month, day in orders:
        full_year = int(year)
        if len(year) == 2:
            full_year += 1900 if full_year >= _FIRST_SHORT_YEAR else 2000
        if full_year >= 1800 and len(day) <= 2:
            try:
                yield date(full_year, int(month), int(day))
            except ValueError:
                continue
