"""Each topic's handlers, and any services that it runs. Importing this registers them all."""

from herdr.topics import import_all

import_all(__name__)
