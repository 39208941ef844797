image:
  # No image is published. Build the Dockerfile, push it, and name it here.
  repository: fleetward
  # The chart's appVersion when empty.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# One replica leads each controller; the others stand by.
replicas: 1
logLevel: info
# Probes, metrics and webhooks.
port: 8080

crds:
  # Those of the enabled controllers. They are upgraded with the release, and survive an uninstall.
  install: true

passSecret:
  enabled: true
  git:
    # Required.
    url: ""
    branch: main
  gpg:
    # A Secret in the release's namespace, with the private key under `key`.
    secretName: fleetward-gpg

# It must never run beside Config Connector.
computeFirewall:
  enabled: false

service:
  enabled: true
  annotations: {}

serviceAccount:
  # The release's name when empty.
  name: ""
  create: true
  annotations: {}

resources:
  requests: { cpu: 50m, memory: 160Mi }
  limits: { memory: 512Mi }

# These two meet the `restricted` Pod Security Standard.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  fsGroup: 1000
  seccompProfile: { type: RuntimeDefault }
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }

podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""

extraArgs: []
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
