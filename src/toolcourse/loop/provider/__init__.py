"""Chat Completions on the wire: what is sent, and how a reply is read."""
