from agents.conftest import model
from flow.conftest import finished, flow

__all__ = ["finished", "flow", "model"]
