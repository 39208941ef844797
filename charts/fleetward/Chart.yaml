apiVersion: v2
name: fleetward
description: The PassSecret and ComputeFirewall controllers
type: application
version: 0.1.0
appVersion: 0.1.0
