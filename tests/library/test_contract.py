from kgmodels.contract import *  # noqa: F403
