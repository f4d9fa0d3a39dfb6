# Run `mvn package` first. The build context is packaging/.
FROM debian:bookworm-slim

RUN apt-get update \
 && apt-get install -y --no-install-recommends curl openjdk-17-jre-headless \
 && rm -rf /var/lib/apt/lists/* \
 && groupadd --gid 10001 headwater \
 && useradd --uid 10001 --gid 10001 --no-create-home --home-dir /var/lib/headwater --shell /usr/sbin/nologin headwater \
 && install -d -o headwater -g headwater -m 0750 /var/lib/headwater

ARG TARGETARCH
COPY target/linux-${TARGETARCH}/ /opt/headwater/
COPY docker/headwater.yaml /etc/headwater/headwater.yaml
RUN ln -s /opt/headwater/bin/headwater /usr/local/bin/headwater \
 && (/opt/headwater/libexec/share-classes || true)

ENV HEADWATER_CONFIG=/etc/headwater/headwater.yaml
# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
VOLUME /var/lib/headwater
EXPOSE 1883 4317 8080 9092
HEALTHCHECK --interval=30s --timeout=5s --start-period=60s \
  CMD ["curl", "-fsS", "--noproxy", "*", "http://127.0.0.1:9600/healthz"]
ENTRYPOINT ["headwater"]
CMD ["run"]
