"""The widgets of the main screen. They are rebuilt from the state, and keep none of their own."""
