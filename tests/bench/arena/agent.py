"""An instant Kaggle agent."""
import random
from typing import Any


def agent(observation: Any, configuration: Any) -> int:
    return random.choice([c for c in range(configuration.columns) if not observation.board[c]])
