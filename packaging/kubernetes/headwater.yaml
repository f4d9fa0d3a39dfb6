# Three gateways, each with its own queue.
# docs/guides/run-a-fleet.md says what to fill in, and how to scale down.
apiVersion: v1
kind: ConfigMap
metadata:
  name: headwater
data:
  headwater.yaml: |
    data_dir: /var/lib/headwater/data
    gateway_id: ${POD_NAME}
    admin: {address: "0.0.0.0:9600", public_health: true}

    # No credentials are asked for. The NetworkPolicy below says who may connect.
    listeners:
      - {protocol: mqtt, address: "0.0.0.0:1883", anonymous: true}
      - {protocol: http, address: "0.0.0.0:8080", anonymous: true}
      - {protocol: grpc, address: "0.0.0.0:4317", anonymous: true}
      - protocol: kafka
        address: "0.0.0.0:9092"
        advertised_address: "${POD_NAME}.headwater-pods.${POD_NAMESPACE}.svc:9092"
        anonymous: true

    queue:
      max_size: 5GB

    destinations:
      main:
        type: zerobus
        workspace_url: https://dbc-1234abcd-5e6f.cloud.databricks.com
        endpoint: 1234567890.zerobus.us-west-2.cloud.databricks.com
        client_id: ${DATABRICKS_CLIENT_ID}
        client_secret: ${DATABRICKS_CLIENT_SECRET}
---
# What senders connect to: any pod that is ready.
apiVersion: v1
kind: Service
metadata:
  name: headwater
spec:
  selector: {app.kubernetes.io/name: headwater}
  ports:
    - {name: mqtt, port: 1883}
    - {name: http, port: 8080}
    - {name: grpc, port: 4317}
    - {name: kafka, port: 9092}
---
# A name for each pod, which it gives to Kafka producers.
apiVersion: v1
kind: Service
metadata:
  name: headwater-pods
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: headwater}
  ports:
    - {name: kafka, port: 9092}
    - {name: admin, port: 9600}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: headwater
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: headwater}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {headwater-client: "true"}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: headwater
spec:
  serviceName: headwater-pods
  replicas: 3
  podManagementPolicy: Parallel
  # A volume may hold the only copy of acknowledged records.
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Retain, whenScaled: Retain}
  selector:
    matchLabels: {app.kubernetes.io/name: headwater}
  template:
    metadata:
      labels: {app.kubernetes.io/name: headwater}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # The drain's timeout, and time to stop after it.
      terminationGracePeriodSeconds: 330
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: headwater
          image: headwater:local
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
          envFrom:
            - secretRef: {name: headwater}
          ports:
            - {name: mqtt, containerPort: 1883}
            - {name: http, containerPort: 8080}
            - {name: grpc, containerPort: 4317}
            - {name: kafka, containerPort: 9092}
            - {name: admin, containerPort: 9600}
          startupProbe:
            httpGet: {path: /healthz, port: admin}
            periodSeconds: 2
            failureThreshold: 300
            terminationGracePeriodSeconds: 15
          livenessProbe:
            httpGet: {path: /healthz, port: admin}
            timeoutSeconds: 5
            failureThreshold: 6
            # A pod that fails this is restarted on the same volume, so it needs no time to drain.
            terminationGracePeriodSeconds: 15
          readinessProbe:
            httpGet: {path: /readyz, port: admin}
            periodSeconds: 2
          lifecycle:
            preStop:
              exec:
                # Kubernetes runs this before a liveness kill too, so it drains only a live gateway.
                command:
                  - sh
                  - -c
                  - curl -fsS --noproxy '*' --max-time 3 http://127.0.0.1:9600/healthz || exit 0; exec headwater drain --timeout 5m
          resources:
            requests: {cpu: 250m, memory: 384Mi}
            limits: {memory: 768Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/headwater}
            - {name: config, mountPath: /etc/headwater, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: config
          configMap: {name: headwater}
        - name: tmp
          emptyDir: {sizeLimit: 64Mi}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 8Gi}
