"""From a stored event to the line that subscribers get for it: the same live and on replay."""

from herdr.topics import import_all
from herdr.views.announce.registry import announce

__all__ = ["announce"]

import_all(__name__)
