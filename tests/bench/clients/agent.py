"""The same moves as package.py, as a Kaggle agent."""
from typing import Any


def agent(observation: Any) -> Any:
    return observation.step % 7
