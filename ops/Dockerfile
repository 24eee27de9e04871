# One image for every role. Its command is plymill's: `serve`, `worker`, `db upgrade` and so on.
# `official` is Stockfish's own release, by its checksum. `debian` is older and slower.
ARG ENGINE=official

FROM python:3.11.16-slim-bookworm AS base
ENV PATH=/opt/plymill/bin:$PATH

FROM base AS build
COPY ops/requirements.txt /source/ops/
# Nothing is resolved here, so a package that is not pinned fails the check below.
RUN python -m venv /opt/plymill \
    && /opt/plymill/bin/pip install --no-cache-dir --no-deps --requirement /source/ops/requirements.txt
COPY . /source
RUN /opt/plymill/bin/pip install --no-cache-dir --no-deps --no-build-isolation /source \
    && /opt/plymill/bin/pip check

FROM build AS download
# A folder that holds the release's files, in place of GitHub's.
ARG ENGINE_MIRROR=
RUN plymill engine install --data-dir /opt/stockfish ${ENGINE_MIRROR:+--mirror "$ENGINE_MIRROR"}

FROM base AS engine-official
COPY --from=download /opt/stockfish/engine/stockfish /usr/local/bin/

FROM base AS engine-debian
RUN apt-get update \
    && apt-get install --yes --no-install-recommends 'stockfish=15.1-*' \
    && rm -rf /var/lib/apt/lists/*

FROM engine-${ENGINE}
RUN useradd --uid 10001 --user-group --create-home --home-dir /var/lib/plymill plymill
COPY --from=build /opt/plymill /opt/plymill
WORKDIR /opt/plymill
COPY ops/compose/health.py ops/compose/
ENV PLYMILL_DATA_DIR=/var/lib/plymill
USER 10001
ENTRYPOINT ["plymill"]
