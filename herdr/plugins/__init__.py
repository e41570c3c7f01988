"""Plugins on disk: manifests, the registry and installation. The server runs their commands."""
