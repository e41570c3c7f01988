"""The process that answers a session's sockets."""
