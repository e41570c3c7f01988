"""From a stored event to the line that subscribers get for it: the same live and on replay."""

from herdr.views.announce import agents, structure, worktrees
from herdr.views.announce.registry import announce

__all__ = ["agents", "announce", "structure", "worktrees"]
