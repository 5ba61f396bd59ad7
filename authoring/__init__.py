"""Making and proving packs."""
