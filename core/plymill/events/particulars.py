"""What an event's files say of its arbiters and its rate of play, for the TRF that is written."""

import re

from plymill.events.entries import usual_tag
from plymill.events.report import Particulars
from plymill.events.section import Section


def particulars_of(section: Section) -> Particulars:
    if trf := section.trf:
        return Particulars(
            is_chess960=section.is_chess960,
            federation=trf.federation,
            chief_arbiter=trf.chief_arbiter,
            deputy_arbiters=trf.deputy_arbiters,
            time_control=trf.time_control,
            time_control_code=trf.time_control_code,
        )
    own = section.pace.time_control
    entries = (each.entry for each in section.pairings if each.entry and each.time_control == own)
    tag = usual_tag(entries, "TimeControl")
    # A tag such as 90+30 counts minutes, and TRF's code seconds.
    is_code = bool(tag and re.fullmatch(r"(?:[0-9]+/)?[0-9]{3,}[0-9/+:]*", tag))
    return Particulars(
        is_chess960=section.is_chess960,
        time_control=None if is_code else tag,
        time_control_code=tag if is_code else None,
    )
