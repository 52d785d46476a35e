# From the repository's root: docker build --file deploy/Dockerfile --tag perdure .
FROM python:3.13-slim-trixie

# Jobs' commands see this image's /usr, so add the tools that they need here, or in an image built on this one.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl git make procps ripgrep tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home perdure \
    && install --directory --owner=perdure --group=perdure --mode=700 /var/lib/perdure \
    && install --directory --owner=perdure --group=perdure /var/cache/perdure

# Perdure's own environment stays off the PATH, which jobs inherit.
RUN --mount=target=/source python -m venv /opt/perdure \
    && /opt/perdure/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source \
    && ln -s /opt/perdure/bin/perdure /usr/local/sbin/perdure

USER 10001
ENV PERDURE_HOME=/var/lib/perdure XDG_CACHE_HOME=/var/cache
# bubblewrap, and Postgres for its pg_dump, so that a container downloads neither.
RUN RATTLER_CACHE_DIR=/tmp/packages /opt/perdure/bin/python -c \
    "from perdure.settings import Settings as S; from workers.embedded import programs as p; p.ensure_bwrap(S()); p.ensure_postgres(S())" \
    && rm -rf /tmp/packages

WORKDIR /home/perdure
VOLUME /var/lib/perdure
EXPOSE 7480
# Sandboxes detach from their worker, so something else must reap them.
ENTRYPOINT ["tini", "--", "perdure"]
CMD ["worker"]
