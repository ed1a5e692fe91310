# nearset on one machine. docs/deployment.md says how to make .env.
name: nearset

x-settings: &settings
  NEARSET_STORE: s3://nearset
  NEARSET_REDIS: redis://:${REDIS_PASSWORD:?set it in deploy/.env}@redis:6379
  NEARSET_THREADS: "2"
  NEARSET_MEMORY: 2GiB
  AWS_ENDPOINT_URL: http://seaweedfs:8333
  AWS_REGION: us-east-1
  AWS_ACCESS_KEY_ID: nearset
  AWS_SECRET_ACCESS_KEY: ${S3_NEARSET_SECRET:?set it in deploy/.env}

x-nearset: &nearset
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  read_only: true
  volumes: [/tmp] # a result is assembled here before it goes to the store
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  mem_limit: 2560m # a quarter over NEARSET_MEMORY
  stop_grace_period: 35s # a worker drains for up to 25 s
  depends_on:
    redis: {condition: service_healthy}
    buckets: {condition: service_completed_successfully}

services:
  api:
    <<: *nearset
    command: [serve]
    environment:
      <<: *settings
      NEARSET_SOURCES: s3://images
      NEARSET_TOKEN: ${NEARSET_TOKEN:?set it in deploy/.env}
      NEARSET_READ_TOKEN: ${NEARSET_READ_TOKEN:-}
      NEARSET_EVENTS_TOKEN: ${NEARSET_EVENTS_TOKEN:-}
    ports: ["127.0.0.1:8080:8080"]

  worker:
    <<: *nearset
    command: [worker]
    environment: *settings
    deploy:
      replicas: 2

  redis:
    image: redis:7.2-alpine
    command: [redis-server, --appendonly, "yes", --maxmemory, 512mb, --maxmemory-policy, noeviction, --requirepass, "${REDIS_PASSWORD:?}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?}
    healthcheck:
      test: redis-cli ping | grep -q PONG
      interval: 2s
      retries: 30
    restart: unless-stopped
    volumes: ["redis:/data"]

  seaweedfs:
    image: &seaweedfs chrislusf/seaweedfs:4.18
    command:
      - server
      - -dir=/data
      # The master, the filer and the volume server ask for no password.
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -master.peers=none
      - -master.telemetry=false
      - -master.volumePreallocate=false
      - -master.volumeSizeLimitMB=1024
      - -volume.max=1000 # of 1 GiB each, taken as they fill
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port.iceberg=0
      - -s3.config=/etc/s3.json
    configs:
      - {source: identities, target: /etc/s3.json}
    healthcheck:
      test: wget -q -O /dev/null http://127.0.0.1:8333/healthz
      interval: 2s
      retries: 60
    ports: ["127.0.0.1:8333:8333"]
    restart: unless-stopped
    stop_grace_period: 30s
    volumes: ["seaweedfs:/data"]

  buckets:
    image: *seaweedfs
    network_mode: service:seaweedfs
    entrypoint: [sh, -ec]
    command:
      - |
        ask() { echo "$$1" | weed shell -master=127.0.0.1:9333; }
        has() { ask s3.bucket.list | grep -q " $$1[[:space:]]*size:"; }
        for bucket in images nearset; do
          has $$bucket || ask "s3.bucket.create -name $$bucket"
          has $$bucket
        done
    depends_on:
      seaweedfs: {condition: service_healthy}

configs:
  identities:
    content: |
      {"identities": [
        {"name": "admin",
         "credentials": [{"accessKey": "admin", "secretKey": "${S3_ADMIN_SECRET:?set it in deploy/.env}"}],
         "actions": ["Admin"]},
        {"name": "nearset",
         "credentials": [{"accessKey": "nearset", "secretKey": "${S3_NEARSET_SECRET:?}"}],
         "actions": ["List:images", "Read:images", "List:nearset", "Read:nearset", "Write:nearset"]}
      ]}

volumes:
  redis:
  seaweedfs:
