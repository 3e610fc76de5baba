# From the checkout's root: docker build -f deploy/Dockerfile -t gridlens:0.1.0 .
FROM nvidia/cuda:13.0.0-devel-ubuntu24.04 AS build
WORKDIR /source
COPY deploy/dependencies.sh deploy/
RUN deploy/dependencies.sh build && deploy/dependencies.sh package
COPY CHANGELOG.md CMakeLists.txt Makefile README.md ./
COPY api api
COPY clients clients
COPY cuda cuda
COPY deploy deploy
COPY docs docs
COPY server server
RUN make package

# The package brings NVRTC and the toolkit's headers with it.
FROM nvidia/cuda:13.0.0-base-ubuntu24.04
RUN --mount=from=build,source=/source/build/packages,target=/packages \
    apt-get update \
    && apt-get install -y --no-install-recommends /packages/gridlens_*.deb curl \
    && rm -rf /var/lib/apt/lists/* /etc/gridlens/*
USER 10001:10001
ENV GRIDLENS_LISTEN=0.0.0.0:8470 GRIDLENS_TOKENS=/etc/gridlens/tokens
EXPOSE 8470
HEALTHCHECK CMD ["curl", "-fsS", "http://127.0.0.1:8470/readyz"]
ENTRYPOINT ["gridlensd"]
