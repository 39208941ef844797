apiVersion: secrets.premiscale.com/v1alpha1
kind: PassSecret
metadata:
  name: web-database
  namespace: pass-operator
spec:
  encryptedData:
    password: web/database
  managedSecret:
    metadata:
      name: database
      namespace: web
    type: Opaque
