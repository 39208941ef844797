generators:
  - policy-generator.yaml
