"""The herdr command."""

import sys

# PYTHONDONTWRITEBYTECODE is meant for the user's own projects. Obeying it would compile all of
# herdr on every call.
sys.dont_write_bytecode = False
