"""Every table. A change here needs its counterpart in `kgmodels_migrations`."""

from kgmodels_store.tables.activity import Activity, Delivery
from kgmodels_store.tables.artifacts import Artifact, Chunk
from kgmodels_store.tables.base import LARGEST_ID, Base
from kgmodels_store.tables.datasets import Alias, AliasMove, Dataset, DatasetName, MoveKind
from kgmodels_store.tables.discoveries import Discovery
from kgmodels_store.tables.facts import (
    Action,
    ChangeRequest,
    Decision,
    PendingChange,
    Verdict,
    fact_key,
)
from kgmodels_store.tables.jobs import UNFINISHED, Failure, Job, RequestedDevice, Status
from kgmodels_store.tables.refits import REFIT_SETTING, Refit, RefitSplits
from kgmodels_store.tables.results import Epoch, LogLine, Result
from kgmodels_store.tables.retrainings import Retraining
from kgmodels_store.tables.runs import Need, Origin, Phase, Run, Tag
from kgmodels_store.tables.service import Revision, Token, Worker
from kgmodels_store.tables.standings import GroupStanding, Standing, StandingCount
from kgmodels_store.tables.sweeps import Sweep, SweepStatus
