"""All of the waiting, and none of the rules."""
