apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: worker
spec:
  scaleTargetRef: {name: worker}
  # Never 0: a running job's coordinator lives on a worker, and is in no pending list.
  minReplicaCount: 1
  maxReplicaCount: 32
  triggers:
    # A large job keeps 2 × (threads + 1) parts waiting for each worker, or more. A
    # listLength under that adds workers for as long as the job has work for them.
    - type: redis
      metadata:
        # For a managed Redis, make these three agree with NEARSET_REDIS.
        address: &address redis.nearset.svc:6379
        enableTLS: &tls "false"
        databaseIndex: &database "0"
        listName: "asynq:{nearset-bulk}:pending"
        listLength: "3"
      authenticationRef: {name: redis}
    - type: redis
      metadata: {address: *address, enableTLS: *tls, databaseIndex: *database, listName: "asynq:{nearset-express}:pending", listLength: "3"}
      authenticationRef: {name: redis}
    # These two wait only when every worker is full: of 32 jobs, or 4 × threads queries.
    - type: redis
      metadata: {address: *address, enableTLS: *tls, databaseIndex: *database, listName: "asynq:{nearset-jobs}:pending", listLength: "32"}
      authenticationRef: {name: redis}
    - type: redis
      metadata: {address: *address, enableTLS: *tls, databaseIndex: *database, listName: "asynq:{nearset-queries}:pending", listLength: "8"}
      authenticationRef: {name: redis}
---
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  name: redis
spec:
  secretTargetRef:
    - {parameter: password, name: secrets, key: REDIS_PASSWORD}
    # - {parameter: username, name: secrets, key: REDIS_USERNAME}
