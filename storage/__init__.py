"""SQL only: schema, migrations, writing snapshots and state, the lease, read queries."""
