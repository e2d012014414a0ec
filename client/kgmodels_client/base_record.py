from pydantic import BaseModel


# A newer service's fields are kept. Validators are built on first use, so commands start sooner.
class Record(BaseModel, extra="allow", frozen=True, defer_build=True):
    """An answer of the service, as it stood when it was asked for."""
