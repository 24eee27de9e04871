"""The prizes that an event's regulations offer, as an organiser writes them."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import StrEnum

from plymill.events.report import Sex
from plymill.model.errors import InputError
from plymill.model.text import printable, quote

MAX_CATEGORIES, MAX_PRIZES, MAX_CHARACTERS = 50, 100, 2000
#: Of a category that names no amounts.
USUAL_PLACES = 3
# U18 is an age, and U1800 a rating.
OLDEST = 120

_AMOUNT = re.compile(r"[^\w\s.,-]?([0-9]{1,9}(?:\.[0-9]{1,2})?)[^\w\s.,-]?")
_SEXES: dict[str, Sex] = {
    **dict.fromkeys(("women", "woman", "female", "girls", "ladies"), "female"),
    **dict.fromkeys(("men", "male", "boys"), "male"),
}
_EXAMPLE = 'Write the prizes as in "open: 500 300; U1800: 100; women U16: 50; SUI: 80".'


class Sharing(StrEnum):
    """How those who are level on points divide their prizes."""

    EQUAL = "equal"
    #: Half goes by the tie-breaks, and half is shared equally.
    HORT = "hort"
    #: Only those share who are level on every tie-break too.
    TIEBREAKS = "tiebreaks"


@dataclass(frozen=True, slots=True)
class Category:
    """A player must meet all that it asks. Each pair is the least and the most."""

    name: str
    #: Without any, its first three are listed.
    amounts: tuple[Decimal, ...] = ()
    sex: Sex | None = None
    federation: str | None = None
    #: The unrated have 0.
    ratings: tuple[int, int] | None = None
    #: In the year of the event, whatever the birthday.
    ages: tuple[int, int] | None = None


@dataclass(frozen=True, slots=True)
class PrizeList:
    categories: tuple[Category, ...]
    sharing: Sharing = Sharing.EQUAL

    def __str__(self) -> str:
        """Return it as `parse_prizes` reads it."""
        entries = [f"{each.name}: {' '.join(map(str, each.amounts))}" for each in self.categories]
        return "; ".join([*entries, f"sharing: {self.sharing}"])


def parse_prizes(text: str) -> PrizeList | None:
    """Return the categories, which semicolons or lines part, or None if there are none.

    >>> prizes = parse_prizes("open: 500, 300; girls U16: 50; sharing: hort")
    >>> prizes.categories[1].ages, str(prizes)
    ((0, 16), 'open: 500 300; girls U16: 50; sharing: hort')
    """
    entries = [each.partition(":") for each in re.split(r"[;\r\n]", text) if each.strip()]
    if len(text) > MAX_CHARACTERS or len(entries) > MAX_CATEGORIES:
        raise InputError(
            f"The prizes are past the limit of {MAX_CATEGORIES} categories or "
            f"{MAX_CHARACTERS:,} characters."
        )
    categories, sharing = [], Sharing.EQUAL
    for name, _, value in entries:
        if name.strip().lower() != "sharing":
            categories.append(_category(" ".join(printable(name).split()), value))
        elif (word := value.strip().lower()) in list(Sharing):
            sharing = Sharing(word)
        else:
            raise InputError(
                f"{quote(value)} is no way of sharing. Choose among {', '.join(Sharing)}."
            )
    return PrizeList(tuple(categories), sharing) if categories else None


def _category(name: str, amounts: str) -> Category:
    category = Category(name, _amounts(name, amounts))
    words = re.sub(r"(?i)\b(u|s|under|over) ?(?=[0-9])", lambda found: found[1][0], name)
    for word in re.sub(r" ?[-\u2013] ?", "-", words).split() or [""]:
        category = _narrowed(category, word)
    return category


def _narrowed(category: Category, word: str) -> Category:
    lower = word.lower()
    if lower in ("open", "overall", "all", "main"):
        return category
    if lower in _SEXES:
        return replace(category, sex=_SEXES[lower])
    if lower == "unrated":
        return replace(category, ratings=(0, 0))
    if found := re.fullmatch("u([0-9]{1,4})", lower):
        limit = int(found[1])
        return (
            replace(category, ages=(0, limit))
            if limit <= OLDEST
            else replace(category, ratings=(0, limit - 1))
        )
    if found := re.fullmatch(r"[so]([0-9]{2,4})|([0-9]{2,4})\+|([0-9]{1,4})-([0-9]{1,4})", lower):
        span = (int(found[1] or found[2] or found[3]), int(found[4] or 9999))
        is_age = int(found[4] or span[0]) <= OLDEST
        if span[0] <= span[1]:
            return replace(category, ages=span) if is_age else replace(category, ratings=span)
    if re.fullmatch("[A-Z]{3}", word):
        return replace(category, federation=word)
    raise InputError(f"{quote(word)} is no age, sex, rating band or federation. {_EXAMPLE}")


def _amounts(name: str, text: str) -> tuple[Decimal, ...]:
    if re.search(r"[0-9],0", text):
        raise InputError(
            f"The prizes of {quote(name)} have a comma within an amount. Write 1000 or 7.50."
        )
    words = re.split(r"[,\s]+", text.strip(", \t")) if text.strip(", \t") else []
    amounts = []
    for word in words[: MAX_PRIZES + 1]:
        if not (found := _AMOUNT.fullmatch(word)) or not Decimal(found[1]):
            raise InputError(f"{quote(word)} is no amount. {_EXAMPLE}")
        amounts.append(Decimal(found[1]))
    if len(amounts) > MAX_PRIZES:
        raise InputError(f"{quote(name)} is past the limit of {MAX_PRIZES} prizes.")
    # "1 500" and "1,500" would be two prizes, and the second the greater.
    if amounts != sorted(amounts, reverse=True):
        raise InputError(
            f"The prizes of {quote(name)} must fall from first to last. Write 1500, not 1 500."
        )
    return tuple(amounts)
