"""The compact backbone's layers."""
