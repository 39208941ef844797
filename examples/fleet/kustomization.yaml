resources:
  - policies
