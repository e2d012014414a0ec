"""Access tokens. Only digests are stored; a token is random enough to need no salt."""

import hashlib
import secrets
from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from kgmodels_store import activity
from kgmodels_store.errors import NotFoundError
from kgmodels_store.settings import Settings
from kgmodels_store.storage import revision
from kgmodels_store.tables import Token
from kgmodels_store.tables.clock import Now


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def new_secret() -> str:
    return f"kgm_{secrets.token_urlsafe(32)}"


def create(session: Session, name: str, *, can_write: bool) -> str:
    """Make a token and return its secret, which can never be read again."""
    revision.advance(session)
    secret = new_secret()
    session.add(Token(name=name, sha256=digest(secret), can_write=can_write))
    rights = "read-write" if can_write else "read-only"
    activity.record(session, "token.created", None, f"The {rights} token {name!r} was created.")
    return secret


def listing(session: Session) -> Sequence[Token]:
    return session.scalars(select(Token).filter_by(revoked_at=None).order_by(Token.id)).all()


def are_required(session: Session, settings: Settings) -> bool:
    """A revoked token counts too: revoking the last one must not open the service to everyone."""
    if settings.token or settings.require_token is not None:
        return bool(settings.token or settings.require_token)
    return session.scalar(select(Token.id).limit(1)) is not None


def revoke(session: Session, token_id: int) -> None:
    revision.advance(session)
    token = session.get(Token, token_id)
    if token is None or token.revoked_at:
        raise NotFoundError(f"There is no token {token_id}. `kgmodels token list` shows them.")
    token.revoked_at = Now()
    activity.record(session, "token.revoked", None, f"The token {token.name!r} was revoked.")
