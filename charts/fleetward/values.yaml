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
  # Only one release of a cluster can install them.
  install: true

passSecret:
  enabled: true
  git:
    # Required.
    url: ""
    branch: main
    # OpenPGP or SSH public keys. When set, every commit must be signed by one of them.
    allowedSigners: ""
    allowForcePush: false
  # Each `secretName` is a Secret that you create in the release's namespace; the fields beside it name its keys.
  gpg:
    secretName: fleetward-gpg
    key: key
    passphraseKey: ""
  ssh:
    secretName: ""
    key: key
    # Lines of a known_hosts file. Any other server is refused.
    knownHosts: |
      github.com ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl
  https:
    secretName: ""
    tokenKey: token
    caKey: ""
    username: x-access-token
  webhook:
    secretName: ""
    key: secret
  # Seconds between fetches.
  interval: 60
  # Require a PassSecretGrant in the release's namespace too.
  strictTenancy: false
  # Lets the operator patch workloads, which `rolloutRestart` in a PassSecret needs.
  rolloutRestart: false
  # Secrets of the release's namespace that no PassSecret may write, besides those named in this file.
  protectedSecrets: [private-gpg-key, private-ssh-key]

computeFirewall:
  enabled: false
  # Required. Which namespaces may manage which projects, as in `net: [host-prod]`. Either may end in `*`.
  allowedProjects: {}
  # Replaces https://compute.googleapis.com, as for Private Service Connect.
  endpoint: ""
  # A Secret with Google credentials under `key.json`. Workload Identity needs none.
  credentialsSecretName: ""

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
