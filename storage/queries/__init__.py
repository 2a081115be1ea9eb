"""The read queries. Each takes a transaction, and `Reader` has each as a method."""
