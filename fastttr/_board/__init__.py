"""Cities, routes, tickets and rule settings: data only."""
