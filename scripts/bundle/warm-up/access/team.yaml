apiVersion: fleetward.dev/v1alpha1
kind: Access
metadata:
  name: teams
spec:
  roles:
    - name: viewer
      namespaces: [team]
      rules:
        - { apiGroups: [""], resources: [pods, services], verbs: [get, list, watch] }
        - { apiGroups: [apps], resources: [deployments], verbs: [patch], resourceNames: [app] }
  roleBindings:
    - nameSuffix: team
      namespaces: [team]
      roles: [viewer]
      subjects:
        - { kind: User, name: user }
        - { kind: Group, name: group }
