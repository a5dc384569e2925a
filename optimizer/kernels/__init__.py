"""Loops compiled by numba. Importing one compiles it or reads it from the cache: go through `loading.load`."""
