"""Roles: folders that give an agent a persona, starting knowledge, tools and dials."""

from perdure.roles.folders import folders_of

__all__ = ["folders_of"]
