# From the checkout's root: docker build -f deploy/Dockerfile -t gridlens:0.1.0 .
FROM nvidia/cuda:13.0.0-devel-ubuntu24.04 AS build
WORKDIR /source
COPY deploy/dependencies.sh deploy/
RUN deploy/dependencies.sh build
COPY CMakeLists.txt Makefile ./
COPY api api
COPY clients clients
COPY cuda cuda
COPY server server
RUN make build

FROM nvidia/cuda:13.0.0-base-ubuntu24.04
# Users' code is compiled with NVRTC, against the toolkit's headers.
RUN apt-get update \
    && apt-get install -y --no-install-recommends cuda-cccl-13-0 cuda-crt-13-0 cuda-cudart-dev-13-0 cuda-nvrtc-13-0 \
        curl libjansson4 libmicrohttpd12t64 libseccomp2 \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /source/build/gridlensd /source/build/gridlens-compiler /usr/local/bin/
USER 10001:10001
ENV GRIDLENS_LISTEN=0.0.0.0:8470 GRIDLENS_TOKENS=/etc/gridlens/tokens
EXPOSE 8470
HEALTHCHECK CMD ["curl", "-fsS", "http://127.0.0.1:8470/readyz"]
ENTRYPOINT ["gridlensd"]
