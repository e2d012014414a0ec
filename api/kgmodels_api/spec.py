"""Print the OpenAPI description: `python -m kgmodels_api.spec`."""

import json

from kgmodels_api.app import create_app
from kgmodels_store.settings import Settings

if __name__ == "__main__":
    print(json.dumps(create_app(Settings()).openapi(), indent=2))
