"""The files that the pages offer.

The server names each, and no link has the attribute `download`: once a login has ended, a browser
would save the login form under the file's name.
"""

from itertools import chain
from typing import Annotated, Literal

from fastapi import Query, Response
from pydantic import Field

from plymill.cluster.ledger import batches, profiles, results
from plymill.cluster.ledger.events import stored
from plymill.events.choices import EventFormat
from plymill.model.batch import unread_reports
from plymill.model.choices import Format
from plymill.model.errors import ConflictError
from plymill.players.profile import Profile
from plymill.render.event.formats import MEDIA_TYPES, render_event
from plymill.render.event.screening import render_screening
from plymill.render.formats import render
from plymill.render.html.offline import render_profile_file
from plymill.render.html.profile import ProfileView
from plymill_api.access import MaySubmit, Owner
from plymill_api.options import Member
from plymill_api.pages.attachments import attachment, stem
from plymill_api.pages.games import GameQuery
from plymill_api.pages.profile import ProfileQuery
from plymill_api.pages.rendering import FILE_TAG, PageQuery, page_router
from plymill_api.reports import WAIT_SECONDS, overrides_file, report_of, screening_of
from plymill_api.responses import stream
from plymill_api.service import TheService

ProfileFormat = Literal["html", "json"]

router = page_router(FILE_TAG)


@router.get("/batches/{batch_id}/games.{format}")
def batch_file(
    batch_id: str, format: Format, service: TheService, owner: Owner, moves: bool = False
) -> Response:
    batch = batches.get(service.database, owner, batch_id)
    found = results.of_batch(service.database, owner, batch_id)
    reports = chain(found.reports, unread_reports(batch))
    name = stem(batch.name or batch.id) + "-incomplete" * (batch.status in ("cancelled", "failed"))
    # The annotated games should not take the place of the file that was sent.
    name += "-moves" * moves + "-analysed" * (format == Format.PGN)
    return stream(render(reports, format, per_move=moves), format, attachment(name, format))


@router.get("/games/{game_id}/game.{format}")
def game_file(
    game_id: str,
    format: Format,
    service: TheService,
    owner: Owner,
    query: Annotated[GameQuery, Query()],
) -> Response:
    report = results.of_game(service.database, owner, game_id, query.model)
    chunks = render([report], format, per_move=True, language=query.language)
    return stream(chunks, format, attachment(f"game-{report.record.id}", format))


@router.get("/batches/{batch_id}/profile.{format}")
def profile_file(
    batch_id: str,
    format: ProfileFormat,
    service: TheService,
    owner: Owner,
    query: Annotated[ProfileQuery, Query()],
) -> Response:
    return _profile(profiles.of_batch(service.database, owner, batch_id, query.player), format)


@router.get("/members/{member:path}/profile.{format}")
def member_file(
    member: Member, format: ProfileFormat, service: TheService, owner: Owner
) -> Response:
    return _profile(profiles.of_member(service.database, owner, member), format)


def _profile(profile: Profile, format: ProfileFormat) -> Response:
    is_page = format == "html"
    chunks = render_profile_file(ProfileView(profile)) if is_page else [profile.model_dump_json()]
    return stream(chunks, Format(format), attachment(f"{profile.player}-profile", format))


class SectionQuery(PageQuery):
    section: str | None = Field(None, max_length=300)


@router.get("/events/{event_id}/report.{format}")
def event_file(
    event_id: str,
    format: EventFormat,
    service: TheService,
    owner: Owner,
    query: Annotated[SectionQuery, Query()],
) -> Response:
    report = report_of(service.database, owner, event_id, WAIT_SECONDS)
    content = render_event(report.only_section(query.section), format, [])
    event = stored.head(service.database, owner, event_id).event
    parts = (stem(event.name), query.section, "standings" * (format == EventFormat.CSV))
    headers = attachment("-".join(filter(None, parts)), format)
    return Response(content, headers=headers, media_type=MEDIA_TYPES[format])


@router.get("/events/{event_id}/screening.{format}")
def screening_file(
    event_id: str,
    format: Literal["html", "csv", "json"],
    service: TheService,
    owner: Owner,
    may_submit: MaySubmit,
) -> Response:
    whose = service.database, owner, event_id
    screening = screening_of(*whose, WAIT_SECONDS, may_submit=may_submit)
    if screening is None:
        raise ConflictError("The screening is being made again. Its page shows when it is ready.")
    name, kind = stored.head(*whose).event.name, EventFormat(format)
    headers = attachment(f"{stem(name)}-screening", kind)
    return Response(
        render_screening(screening, name, kind), headers=headers, media_type=MEDIA_TYPES[kind]
    )


@router.get("/events/{event_id}/overrides.csv")
def event_overrides_file(event_id: str, service: TheService, owner: Owner) -> Response:
    event = stored.head(service.database, owner, event_id).event
    return Response(
        overrides_file(service.database, owner, event_id),
        headers=attachment(f"{stem(event.name)}-overrides", EventFormat.CSV),
        media_type=MEDIA_TYPES[EventFormat.CSV],
    )
