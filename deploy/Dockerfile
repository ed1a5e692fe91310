# From the repository's root: docker build -f deploy/Dockerfile -t nearset .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
ARG VERSION=dev
# With nodynamic, no system library is looked for to decode AVIF.
RUN --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 GOARCH=$TARGETARCH go build -tags nodynamic -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /nearset ./cmd/nearset

# ONNX Runtime, for the neural methods, from its makers' wheel.
FROM python:3.13-slim AS onnxruntime
RUN pip install --no-deps --only-binary :all: --target /wheel onnxruntime==1.32.0

# The C and C++ libraries that it needs, root certificates, time zones and a user; no shell.
FROM gcr.io/distroless/cc-debian13:nonroot
COPY --from=onnxruntime /wheel/onnxruntime/capi/libonnxruntime* /usr/local/lib/
COPY --from=onnxruntime /wheel/onnxruntime/LICENSE /wheel/onnxruntime/ThirdPartyNotices.txt /usr/share/doc/onnxruntime/
COPY --from=build /nearset /usr/local/bin/nearset
COPY LICENSE /usr/share/doc/nearset/LICENSE
USER 65532:65532
ENV NEARSET_LISTEN=:8080 NEARSET_STORE=/home/nonroot/store HF_HOME=/tmp/huggingface
EXPOSE 8080
ENTRYPOINT ["nearset"]
CMD ["serve"]
