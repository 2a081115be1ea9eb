"""Talking to Kafka: how to connect, what a topic holds, and how to put records on it."""
