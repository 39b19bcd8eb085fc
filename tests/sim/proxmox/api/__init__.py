"""The handlers of API calls. Importing a module registers its routes."""

from . import agent, cluster, config, containers, lifecycle, pools, power, status, storage, tasks

__all__ = [
    "agent",
    "cluster",
    "config",
    "containers",
    "lifecycle",
    "pools",
    "power",
    "status",
    "storage",
    "tasks",
]
