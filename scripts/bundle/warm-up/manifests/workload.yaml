apiVersion: apps/v1
kind: Deployment
metadata:
  name: agent
  namespace: agents
  annotations:
    example.com/cluster: '{{hub printf "%s" .ManagedClusterName hub}}'
    example.com/audited: "true"
    example.com/notes: |
      One line,
      and another.
spec:
  replicas: 2
  template:
    spec:
      automountServiceAccountToken: false
      containers:
        - name: agent
          image: registry.example.com/agent:1
          args: ["--port", "8080"]
