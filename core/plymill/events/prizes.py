"""Who takes which prize. Nobody takes two, and those who are level share theirs."""

from collections.abc import Iterator, Sequence
from decimal import ROUND_DOWN, Decimal
from itertools import groupby

from plymill.events.choices import System
from plymill.events.prize_list import USUAL_PLACES, Category, PrizeList, Sharing
from plymill.events.report import Fault, Player, Prize
from plymill.events.section import Section
from plymill.model.text import counted

CENT = Decimal("0.01")


def award(section: Section, players: Sequence[Player], offered: PrizeList | None) -> list[Prize]:
    """Return a section's prizes, and add to its faults what they need and the files lack."""
    if not offered:
        return []
    year = int(section.first_date[:4]) if section.first_date else None
    section.faults += _unknown(players, offered, year)
    return prizes_of(players, offered, year, is_knock_out=section.system == System.KNOCK_OUT)


def prizes_of(
    players: Sequence[Player], offered: PrizeList, year: int | None, *, is_knock_out: bool = False
) -> list[Prize]:
    """Return the prizes by category. *players* are in the order of the standings."""
    competing = [each for each in players if each.games and each.is_ranked]
    paid = [each for each in offered.categories if each.amounts]
    taken = [0] * len(paid)
    prizes: list[Prize] = []
    by_rank = is_knock_out or offered.sharing == Sharing.TIEBREAKS
    for _, level in groupby(competing, lambda each: each.rank if by_rank else each.points):
        waiting = list(level)
        while offers := _offers(waiting, paid, taken, year):
            # The list that pays each the most, and of equal ones the first.
            at = max(offers, key=lambda at: sum(offers[at][1]) / len(offers[at][0]))
            winners, amounts = offers[at]
            shares = _shares(winners, amounts, offered.sharing)
            prizes += (
                _prize(paid[at], player, taken[at] + 1, len(winners), share)
                for player, share in zip(winners, shares, strict=True)
            )
            taken[at] += len(winners)
            waiting = [each for each in waiting if each.id not in {won.id for won in winners}]
    for category in (each for each in offered.categories if not each.amounts):
        prizes += _places(category, [each for each in competing if _fits(each, category, year)])
    order = [each.name for each in offered.categories]
    return sorted(prizes, key=lambda each: order.index(each.category))


def _offers(
    waiting: Sequence[Player],
    categories: Sequence[Category],
    taken: Sequence[int],
    year: int | None,
) -> dict[int, tuple[list[Player], list[Decimal]]]:
    """Return, for each category with prizes left, who may have them and one amount for each."""
    offers = {}
    for at, category in enumerate(categories):
        left = category.amounts[taken[at] :]
        if left and (winners := [each for each in waiting if _fits(each, category, year)]):
            offers[at] = winners, [*left, *[Decimal(0)] * len(winners)][: len(winners)]
    return offers


def _shares(
    winners: Sequence[Player], amounts: Sequence[Decimal], sharing: Sharing
) -> list[Decimal]:
    equal = sum(amounts, Decimal(0)) / len(winners)
    if sharing != Sharing.HORT:
        return [equal] * len(winners)
    shares = []
    for _, level in groupby(zip(winners, amounts, strict=True), lambda each: each[0].rank):
        own = [amount for _, amount in level]
        shares += [(sum(own, Decimal(0)) / len(own) + equal) / 2] * len(own)
    return shares


def _places(category: Category, players: Sequence[Player]) -> Iterator[Prize]:
    ahead = 0
    for _, group in groupby(players, lambda each: each.rank):
        if ahead < USUAL_PLACES:
            level = list(group)
            yield from (_prize(category, each, ahead + 1, len(level), None) for each in level)
            ahead += len(level)


def _prize(
    category: Category, player: Player, place: int, among: int, amount: Decimal | None
) -> Prize:
    return Prize(
        category=category.name,
        section=player.section,
        place=place,
        shared_by=among,
        player_id=player.id,
        name=player.name,
        # Down, so that the shares never come to more than the fund.
        amount=None if amount is None else float(amount.quantize(CENT, ROUND_DOWN)),
    )


def _fits(player: Player, category: Category, year: int | None) -> bool:
    age = year - player.birth_year if year and player.birth_year else -1
    spans = ((category.ratings, player.rating or 0), (category.ages, age))
    return (
        category.sex in (None, _sex(player))
        and category.federation in (None, player.federation)
        and all(span[0] <= value <= span[1] for span, value in spans if span)
    )


def _sex(player: Player) -> str | None:
    return player.sex or ("female" if (player.title or "").startswith("W") else None)


def _unknown(players: Sequence[Player], offered: PrizeList, year: int | None) -> Iterator[Fault]:
    """Yield a fault where a category asks what is not known of some players."""
    needs = {
        "sex": ([each for each in offered.categories if each.sex], _sex),
        "federation": (
            [each for each in offered.categories if each.federation],
            lambda each: each.federation,
        ),
        "age": (
            [each for each in offered.categories if each.ages],
            lambda each: year and each.birth_year,
        ),
    }
    for what, (categories, known) in needs.items():
        unknown = [each.name for each in players if each.games and not known(each)]
        if categories and unknown:
            yield Fault(
                code="prize_category",
                severity="warning",
                players=tuple(unknown[:USUAL_PLACES]),
                message=(
                    f"The {what} of {counted(len(unknown), 'player')} is not known, so they are "
                    f"left out of the prizes for {', '.join(each.name for each in categories)}. "
                    "A TRF or FIDE's rating list would give it."
                ),
            )
