-- Words in braces differ between the databases. There are no foreign keys: a stream has one writer, which adds
-- and deletes whole snapshots, and checking them would slow every bulk insert.

-- A stream with NULL settings is not shown: it has not been started yet, or it is being emptied.
CREATE TABLE stored_streams (
    stream_id {serial},
    stream TEXT NOT NULL UNIQUE,
    fence BIGINT NOT NULL DEFAULT 0,
    version TEXT,
    origin TEXT,
    settings TEXT,
    outcomes TEXT,
    snapshot_id BIGINT,
    committed_at {time}
);

-- Apart from stored_streams, so that a renewal never waits for a commit.
CREATE TABLE leases (
    stream_id BIGINT PRIMARY KEY,
    fence BIGINT NOT NULL,
    backend_pid INTEGER NOT NULL,
    expires_at {time} NOT NULL
);

CREATE TABLE model_state (
    stream_id BIGINT NOT NULL,
    name TEXT NOT NULL,
    padding {bytes} NOT NULL,
    value {bytes} NOT NULL,
    PRIMARY KEY (stream_id, name)
);

CREATE TABLE snapshots (
    snapshot_id {serial},
    stream TEXT NOT NULL,
    window_start {time} NOT NULL,
    step_start {time} NOT NULL,
    window_end {time} NOT NULL,
    posts BIGINT NOT NULL,
    new_posts INTEGER NOT NULL,
    total_posts BIGINT NOT NULL,
    authors BIGINT NOT NULL,
    topics INTEGER NOT NULL,
    multi_topic_share DOUBLE PRECISION,
    npmi DOUBLE PRECISION,
    ranking TEXT
);
CREATE INDEX snapshots_by_stream ON snapshots (stream, snapshot_id);
CREATE INDEX snapshots_by_time ON snapshots (stream, window_end, snapshot_id);

CREATE TABLE topics (
    topic_id {serial},
    stream TEXT NOT NULL,
    label TEXT NOT NULL,
    born_at {time} NOT NULL,
    retired_at {time},
    merged_into BIGINT,
    story_id BIGINT,
    number BIGINT NOT NULL,
    first_snapshot_id BIGINT NOT NULL,
    last_snapshot_id BIGINT,
    final_posts BIGINT,
    peak_burst DOUBLE PRECISION
);
CREATE INDEX topics_by_end ON topics (stream, last_snapshot_id);
CREATE INDEX topics_by_story ON topics (story_id, last_snapshot_id);

CREATE TABLE topic_events (
    event_id {serial},
    snapshot_id BIGINT NOT NULL,
    stream TEXT NOT NULL,
    occurred_at {time} NOT NULL,
    topic_id BIGINT NOT NULL,
    kind TEXT NOT NULL,
    other_topic_id BIGINT
);
CREATE INDEX topic_events_by_snapshot ON topic_events (stream, snapshot_id, event_id);
CREATE INDEX topic_events_by_topic ON topic_events (topic_id);
CREATE INDEX topic_events_by_other ON topic_events (other_topic_id) WHERE other_topic_id IS NOT NULL;

CREATE TABLE watch_history (
    snapshot_id BIGINT NOT NULL,
    stream TEXT NOT NULL,
    watch TEXT NOT NULL,
    posts INTEGER NOT NULL,
    new_posts INTEGER NOT NULL,
    authors INTEGER NOT NULL,
    share DOUBLE PRECISION NOT NULL,
    burst DOUBLE PRECISION,
    top_topic_id BIGINT,
    PRIMARY KEY (snapshot_id, watch)
) {clustered};

-- `burst` is in hundredths and the shares in ten-thousandths, since SQLite keeps a small integer in two bytes.
CREATE TABLE stored_history (
    snapshot_id BIGINT NOT NULL,
    topic_id BIGINT NOT NULL,
    total_posts BIGINT NOT NULL,
    burst BIGINT,
    posts INTEGER NOT NULL,
    new_posts INTEGER NOT NULL,
    authors INTEGER NOT NULL,
    copy_share SMALLINT NOT NULL,
    top_author_share SMALLINT NOT NULL,
    place SMALLINT NOT NULL,
    bursting BOOLEAN NOT NULL,
    PRIMARY KEY (snapshot_id, topic_id)
) {clustered};
-- A topic's rows lie one to a page. The figures that are summed over its life are read from here instead.
CREATE INDEX stored_history_by_topic ON stored_history (topic_id, snapshot_id, new_posts, burst);

-- The id and the format of `lists` are in lists.py. `label` is a code, like the terms.
CREATE TABLE stored_lists (
    list_id {row_id} PRIMARY KEY,
    period BIGINT NOT NULL,
    label TEXT {binary_order} NOT NULL,
    lists TEXT NOT NULL
);

-- The dictionary and the search index: see terms.py.
CREATE TABLE term_periods (
    stream TEXT NOT NULL,
    period BIGINT NOT NULL,
    PRIMARY KEY (stream, period)
) {clustered};

CREATE TABLE stored_terms (
    period BIGINT NOT NULL,
    code TEXT {binary_order} NOT NULL,
    term TEXT NOT NULL,
    PRIMARY KEY (period, code)
) {clustered};

-- The topic first showed the term in the snapshot `period + delay`.
CREATE TABLE stored_keywords (
    period BIGINT NOT NULL,
    term TEXT {binary_order} NOT NULL,
    topic_id BIGINT NOT NULL,
    delay BIGINT NOT NULL,
    PRIMARY KEY (period, term, topic_id)
) {clustered};

-- Examples and sources: see evidence.py.
CREATE TABLE live_evidence (
    topic_id {row_id} PRIMARY KEY,
    examples TEXT NOT NULL,
    sources TEXT NOT NULL
);

-- In order of retirement, so that adding a row moves no other.
CREATE TABLE retired_evidence (
    retirement {serial},
    topic_id BIGINT NOT NULL UNIQUE,
    stream_id BIGINT NOT NULL,
    oldest_at {time},
    examples TEXT NOT NULL,
    sources TEXT NOT NULL
);
CREATE INDEX retired_evidence_by_age ON retired_evidence (stream_id, oldest_at);

CREATE TABLE evidence_digests (
    digest BIGINT NOT NULL,
    topic_id BIGINT NOT NULL,
    PRIMARY KEY (digest, topic_id)
) {clustered};

CREATE TABLE stored_posts (
    post_id TEXT {binary_order} NOT NULL,
    stream_id BIGINT NOT NULL,
    snapshot_id BIGINT NOT NULL,
    author TEXT {binary_order} NOT NULL,
    created_at {time} NOT NULL,
    topic_id BIGINT,
    probability DOUBLE PRECISION,
    multi_topic BOOLEAN NOT NULL
);
CREATE UNIQUE INDEX stored_posts_by_id ON stored_posts (post_id, stream_id);
-- An index led by the author would be written all over in every commit. This one only grows at its end.
CREATE INDEX stored_posts_by_snapshot ON stored_posts (snapshot_id, author);

-- With NULL in laid_at, retention leaves a tombstone alone.
CREATE TABLE tombstones (
    stream_id BIGINT NOT NULL,
    kind TEXT NOT NULL,
    digest BIGINT NOT NULL,
    laid_at {time},
    PRIMARY KEY (stream_id, kind, digest)
) {clustered};
CREATE INDEX tombstones_by_age ON tombstones (stream_id, laid_at);

-- `request` turns NULL once it is applied, and the row goes once the log is clear of what it erased.
CREATE TABLE erasure_requests (
    request_id {serial},
    stream_id BIGINT NOT NULL,
    padding {bytes},
    request TEXT
);
