"""Making a deck of tickets for a map, and tuning it by simulation."""
