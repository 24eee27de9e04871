"""The routes, in one module for each resource.

A new route goes into its resource's module, and calls `plymill.cluster.ledger` to store or read.
A new resource gets a module with a `router`, and an entry in `plymill_api.app.V1`. That puts it
under `/v1`, behind the key check. The pages for browsers are in `plymill_api.pages`.
"""
