"""What motifs and pieces are called."""

import re

from plymill.model.record import Motif
from plymill.wording.language import DEFAULT_LANGUAGE


def motif_name(motif: Motif, language: str = DEFAULT_LANGUAGE) -> str:
    return re.sub("(?=[A-Z0-9])", " ", motif).lower()
