"""The log of a long-running role: one line an event, as text or JSON.

Events carry ids and counts. Users' text, URLs and keys stay out of them.
"""

import logging

from structlog import processors, stdlib
from structlog.typing import Processor

from plymill.settings import Settings

# These log each task or request, some with their URLs.
_CHATTY = ("alembic", "celery", "flower", "httpcore", "httpx", "kombu", "tornado", "uvicorn")


def start_logging(settings: Settings, role: str) -> None:
    renderer: Processor = (
        processors.JSONRenderer()
        if settings.log_format == "json"
        else processors.LogfmtRenderer(key_order=["timestamp", "level", "role", "event"])
    )
    handler = logging.StreamHandler()
    handler.setFormatter(
        stdlib.ProcessorFormatter(
            foreign_pre_chain=[
                processors.TimeStamper(fmt="%Y-%m-%dT%H:%M:%SZ"),
                stdlib.add_log_level,
                stdlib.ExtraAdder(
                    ["batch", "game", "event_id", "ticket", "cause", "status", "seconds"]
                ),
                lambda _logger, _method, event: {**event, "role": role},
                processors.format_exc_info,
            ],
            processors=[stdlib.ProcessorFormatter.remove_processors_meta, renderer],
        )
    )
    logging.basicConfig(level=settings.log_level.upper(), handlers=[handler], force=True)
    logging.captureWarnings(True)
    for name in _CHATTY:
        logging.getLogger(name).setLevel(max(logging.WARNING, logging.root.level))
