"""Catching a misspelt variable, which would silently mean the default."""

import os
from collections.abc import Iterator
from difflib import get_close_matches

from plymill.reading.limits import Limits
from plymill.settings import PREFIX, Policy, Settings, SiteSettings

KNOWN = tuple(
    name.upper() for kind in (Settings, Policy, Limits, SiteSettings) for name in kind.model_fields
)


def misspellings() -> Iterator[str]:
    """Yield a sentence for each. Names far from ours may be another program's, as Kubernetes's."""
    for variable in sorted(os.environ):
        name = variable.upper().removeprefix(PREFIX)
        is_unknown = variable.upper().startswith(PREFIX) and name not in KNOWN
        if is_unknown and (close := get_close_matches(name, KNOWN, 1, cutoff=0.75)):
            yield f"{variable} is no setting, and is ignored. Did you mean {PREFIX}{close[0]}?"
