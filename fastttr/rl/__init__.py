"""Environments for reinforcement learning. They need the `rl` extra; see docs/bots.md."""

from importlib.util import find_spec as _find_spec

if not (_find_spec("gymnasium") and _find_spec("pettingzoo")):
    raise ImportError('fastttr.rl needs gymnasium and pettingzoo: pip install ".[rl]" in a clone')

from fastttr.rl._aec import Env, env
from fastttr.rl._layout import Layout
from fastttr.rl._vector import SingleEnv, VectorEnv

__all__ = ["Env", "Layout", "SingleEnv", "VectorEnv", "env"]
