# Any image with Rust, a C compiler, glibc 2.34 or later (which resolves names without plugins) and CA certificates.
ARG BUILD_IMAGE=rust:1.95-bookworm
# Any image with Node.js and npm in /usr/local that run in the one above.
ARG NODE_IMAGE=node:22-bookworm-slim

FROM ${NODE_IMAGE} AS node

FROM ${BUILD_IMAGE} AS build
COPY --from=node /usr/local /opt/node
ENV PATH=/opt/node/bin:$PATH
WORKDIR /src
COPY . .
# If npm fails, build.rs only warns and leaves GraphiQL on a CDN, which an image must not depend on.
RUN cargo build --release --locked --bin capi-status && ls -d target/release/build/capi-status-*/out/npm/*
RUN install -D target/release/capi-status /image/usr/local/bin/capi-status \
    && install -D -m 644 LICENSE /image/usr/share/doc/capi-status/LICENSE \
    && cp --parents --dereference --target-directory /image \
        /etc/ssl/certs/ca-certificates.crt $(ldd target/release/capi-status | grep -o '/[^ ]*')

# The binary, which embeds its pages and writes no file, and the libraries that it links.
FROM scratch
LABEL org.opencontainers.image.title="capi-status" \
      org.opencontainers.image.description="Tells Cluster API users why a cluster is stuck" \
      org.opencontainers.image.licenses="Apache-2.0"
COPY --from=build /image /
ENV PATH=/usr/local/bin
# A number, so that the kubelet can verify runAsNonRoot.
USER 65532:65532
EXPOSE 8080
ENTRYPOINT ["capi-status"]
CMD ["serve", "--listen=0.0.0.0:8080", "--auth=kubernetes"]
