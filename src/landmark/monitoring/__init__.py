"""What a scheduled build watches for, and whom it tells."""
