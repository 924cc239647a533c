"""Records demonstrations by a person, through a page on loopback."""
