from fastttr._simulation.arena import BotComparison as BotComparison
from fastttr._simulation.arena import compare_bots as compare_bots
