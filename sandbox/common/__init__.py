"""What two or more of the sandboxes share."""
