apiVersion: v1
kind: Namespace
metadata:
  name: network
  annotations:
    cnrm.cloud.google.com/project-id: example
---
apiVersion: compute.cnrm.cloud.google.com/v1beta1
kind: ComputeFirewall
metadata:
  name: public-https
  namespace: network
spec:
  networkRef: {external: prod}
  sourceRanges: [0.0.0.0/0]
  targetTags: [web]
  allow:
    - {protocol: tcp, ports: ["443"]}
---
apiVersion: compute.cnrm.cloud.google.com/v1beta1
kind: ComputeFirewall
metadata:
  name: web-to-database
  namespace: network
spec:
  networkRef: {external: prod}
  sourceTags: [web]
  targetTags: [database]
  allow:
    - {protocol: tcp, ports: ["5432"]}
