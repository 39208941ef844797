apiVersion: v1
kind: Namespace
metadata:
  name: web
  labels:
    team: web
    pod-security.kubernetes.io/enforce: restricted
