"""Who answers: the settings, the presets, the clients that `connect()` returns, and recordings."""
