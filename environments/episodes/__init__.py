"""What the episodes of every environment share."""
