"""The playground at /web."""
