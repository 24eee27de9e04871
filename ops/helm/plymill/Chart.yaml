apiVersion: v2
name: plymill
description: A chess analysis cluster. PostgreSQL and Redis come from outside.
type: application
version: 0.2.0
appVersion: "0.2.0"
kubeVersion: ">=1.27.0-0"
