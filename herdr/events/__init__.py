"""The facts that the journal stores."""
