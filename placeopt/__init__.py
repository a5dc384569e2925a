"""Put new events into a script."""
