# Debian 12 with what scripts/setup can't install by itself. The CI workflow runs in this too.
FROM debian:12

COPY --from=mambaorg/micromamba:2 /bin/micromamba /usr/local/bin/micromamba

# The checkout is mounted from outside, where another user owns it.
RUN apt-get update \
  && apt-get install -y --no-install-recommends ca-certificates git \
  && rm -rf /var/lib/apt/lists/* \
  && git config --system --add safe.directory '*'
