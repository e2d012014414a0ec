"""Alembic's entry point. `kgmodels_migrations.schema` hands it an open transaction."""

from alembic import context

from kgmodels_store.tables import Base

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Base.metadata,
    transactional_ddl=True,
)
context.run_migrations()
