apiVersion: compute.cnrm.cloud.google.com/v1beta1
kind: ComputeFirewall
metadata:
  name: bastion-ssh
  namespace: network
spec:
  networkRef:
    external: projects/example/global/networks/prod
  sourceRanges: [10.20.0.0/24] # the platform team's VPN
  targetTags: [bastion]
  allow:
    - protocol: tcp
      ports: ["22"]
