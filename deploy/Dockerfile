# From the top of the checkout: docker build --file deploy/Dockerfile --tag topicd .

# Compiled kernels are kept for one named processor. A baseline lets the image use them on machines other than the
# builder's: x86-64-v3 is any x86 with AVX2.
FROM python:3.13-slim AS base-amd64
ENV NUMBA_CPU_NAME=x86-64-v3
FROM python:3.13-slim AS base-arm64
ENV NUMBA_CPU_NAME=generic

FROM base-${TARGETARCH} AS base
ENV NUMBA_CPU_FEATURES="" NUMBA_CACHE_DIR=/var/cache/topicd PATH=/opt/topicd/bin:$PATH

FROM base AS build
COPY . /source
RUN python -m venv /opt/topicd && pip install --no-cache-dir "/source[segment]"
# The demo calls the kernels, which compiles them into the cache.
RUN topicd demo --db sqlite:////tmp/demo.db && topicd infer --db sqlite:////tmp/demo.db "late train"

FROM base
RUN useradd --uid 10001 --user-group --create-home --home-dir /var/lib/topicd --shell /usr/sbin/nologin topicd
COPY --from=build /opt/topicd /opt/topicd
# numba ignores a cache that it cannot write to.
COPY --from=build --chown=10001:10001 /var/cache/topicd /var/cache/topicd
USER 10001:10001
WORKDIR /var/lib/topicd
# Every address of the container, which only a published port or a Service exposes.
ENV TOPICD_LISTEN=0.0.0.0:9747
EXPOSE 9747
ENTRYPOINT ["topicd"]
CMD ["run"]
