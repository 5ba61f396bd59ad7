"""Code that is read as text and run inside the sandbox, ahead of a submission."""
