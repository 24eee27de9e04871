"""What an owner has used of a cluster, and what its operator allows."""

from datetime import date

from pydantic import BaseModel, Field

DEFAULT_DAYS = 30
MAX_DAYS = 3660


class Allowance(BaseModel):
    share: float = Field(1.0, description="Busy owners get engine time in proportion to this.")
    games_per_day: int | None = Field(None, description="How many may be sent in a day of UTC.")
    requests_per_minute: int | None = None


class Amounts(BaseModel):
    games_sent: int = Field(description="Games that were accepted to be searched.")
    games: int = Field(description="Games that were analysed.")
    positions: int = Field(description="Those of the games, and of puzzles and other searches.")
    nodes: int = Field(description="What the engines searched for them. The cache costs none.")


class Day(Amounts):
    day: date


class Usage(Amounts):
    """The sums from `since` to `until`, both included. Days are those of UTC."""

    since: date
    until: date
    days: list[Day] = Field(description="Those with any use, the latest first.")
    allowance: Allowance
    games_left_today: int | None
