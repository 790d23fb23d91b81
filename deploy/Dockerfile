# From the repository's root: docker build -f deploy/Dockerfile -t forgium:0.2.0 .

FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/source/target \
    cargo build --release --locked -p forgium && cp target/release/forgium /forgium

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        ca-certificates curl tesseract-ocr tesseract-ocr-eng tesseract-ocr-spa \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home forgium
COPY --from=build /forgium /usr/local/bin/forgium
USER 10001
ENV FORGIUM_LISTEN=0.0.0.0:8080
EXPOSE 8080
HEALTHCHECK --interval=5s --start-period=60s CMD ["curl", "-fsS", "http://127.0.0.1:8080/readyz"]
ENTRYPOINT ["forgium"]
CMD ["serve"]
