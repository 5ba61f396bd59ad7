"""`vet`: settles disputes, so that a pack's labels learn from its reviewers."""
