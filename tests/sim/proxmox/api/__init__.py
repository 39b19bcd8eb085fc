"""The handlers of API calls. Importing a module registers its routes."""

from . import agent, cluster, status

__all__ = ["agent", "cluster", "status"]
