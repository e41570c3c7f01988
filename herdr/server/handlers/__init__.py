"""What each method does, a module for each topic. Importing this registers them all."""

from herdr.topics import import_all

import_all(__name__)
