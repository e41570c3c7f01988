"""The methods and wire formats of the sockets."""
