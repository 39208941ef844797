# yaml-language-server: $schema=../../../../schemas/access.json
apiVersion: fleetward.dev/v1alpha1
kind: Access
metadata:
  name: web-team
  labels:
    team: web
spec:
  clusterRoles:
    - name: metrics-reader
      rules:
        - nonResourceURLs: [/metrics]
          verbs: [get]
  serviceAccounts:
    - name: metrics
      namespace: web
  roleBindings:
    # In every Namespace with this label that the generator's other entries define.
    - name: web-team
      namespaceSelector:
        matchLabels:
          team: web
      clusterRoles: [view]
      subjects:
        - {kind: Group, name: web-team}
  clusterRoleBindings:
    - name: web-metrics
      clusterRoles: [metrics-reader]
      subjects:
        - {kind: ServiceAccount, name: metrics, namespace: web}
