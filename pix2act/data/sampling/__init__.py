"""Which frames an epoch trains on."""
