"""The bot that plans one network in turns and points. `bench/tune_planner.py` sets its weights."""
