"""`herdr web`: the API over WebSocket, and a page that uses it."""
