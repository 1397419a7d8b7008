"""Cities, routes, tickets and rule settings; reading them; compiling them to arrays."""
