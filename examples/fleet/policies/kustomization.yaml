resources:
  - hub.yaml
generators:
  - generator.yaml
