"""The expert: the planner's plans, and a learned choice among the moves that they suggest."""
