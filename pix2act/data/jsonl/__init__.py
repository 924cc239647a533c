"""Episodes as screenshots and a JSON Lines file of actions."""
