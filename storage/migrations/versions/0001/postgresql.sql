-- Compressing these in every commit would cost more than it saves.
ALTER TABLE model_state ALTER value SET STORAGE EXTERNAL;

-- Only vacuumed pages can be skipped by reading an index alone, and only a vacuum frees what retention deleted.
ALTER TABLE stored_history SET (autovacuum_vacuum_insert_scale_factor = 0.02, autovacuum_vacuum_scale_factor = 0.02);
ALTER TABLE stored_lists SET (autovacuum_vacuum_scale_factor = 0.02);
ALTER TABLE stored_posts SET (autovacuum_vacuum_scale_factor = 0.02);

CREATE VIEW streams AS
SELECT stream, version, settings::jsonb, outcomes::jsonb, origin, snapshot_id, committed_at
FROM stored_streams
WHERE settings IS NOT NULL;

-- The history is joined in for its index by topic.
CREATE VIEW topic_lists AS
SELECT h.snapshot_id, h.topic_id,
    (ARRAY['word', 'hashtag', 'emoji'])[(e.value->>0)::int + 1] AS vocabulary,
    r.ranking,
    e.value->>2 AS terms,
    (e.value->>3)::float8 / 1e4 AS umass,
    (e.value->>4)::float8 / 1e4 AS pmi,
    (e.value->>5)::float8 / 1e4 AS npmi,
    (e.value->>6)::float8 / 1e4 AS nz
FROM stored_history AS h
JOIN stored_lists AS l ON l.snapshot_id = h.snapshot_id AND l.topic_id = h.topic_id
CROSS JOIN jsonb_array_elements(l.lists::jsonb) AS e
JOIN ranking_bits AS r ON (e.value->>1)::int & r.bit <> 0;

CREATE VIEW topic_terms AS
SELECT h.snapshot_id, h.topic_id,
    (ARRAY['word', 'hashtag', 'emoji'])[(e.value->>0)::int + 1] AS vocabulary,
    t.rank::int,
    t.term,
    split_part(e.value->>7, ',', t.rank::int)::float8 AS score
FROM stored_history AS h
JOIN stored_lists AS l ON l.snapshot_id = h.snapshot_id AND l.topic_id = h.topic_id
JOIN jsonb_array_elements(l.lists::jsonb) AS e ON e.value->>7 IS NOT NULL
CROSS JOIN unnest(string_to_array(e.value->>2, ' ')) WITH ORDINALITY AS t (term, rank);

CREATE VIEW topic_examples AS
SELECT v.topic_id,
    e.value->>0 AS post_id,
    e.value->>1 AS author,
    (e.value->>2)::timestamp AT TIME ZONE 'UTC' AS created_at,
    e.value->>3 AS text
FROM stored_evidence AS v
CROSS JOIN jsonb_array_elements(v.examples::jsonb) AS e;

CREATE VIEW topic_sources AS
SELECT v.topic_id, e.value->>0 AS kind, e.value->>1 AS value, (e.value->>2)::int AS posts
FROM stored_evidence AS v
CROSS JOIN jsonb_array_elements(v.sources::jsonb) AS e;

-- OFFSET 0 keeps the subquery whole, so that even without statistics it is a look-up for each stream.
CREATE VIEW current_topics AS
SELECT newest.stream, c.*
FROM stored_streams AS newest
CROSS JOIN LATERAL (
    SELECT s.window_end, h.topic_id, l.label,
        coalesce(l.lists::json->0->>2, '') AS words,
        coalesce(l.lists::json->1->>2, '') AS hashtags,
        h.posts, h.new_posts, h.authors,
        round(h.share::numeric, 4)::float8 AS share,
        round(coalesce(h.burst, 0)::numeric, 2)::float8 AS burst,
        (l.lists::json->0->>5)::float8 / 1e4 AS npmi,
        t.born_at
    FROM snapshots AS s
    JOIN stored_history AS h ON h.snapshot_id = s.snapshot_id
    JOIN stored_lists AS l ON l.snapshot_id = h.snapshot_id AND l.topic_id = h.topic_id
    JOIN topics AS t ON t.topic_id = h.topic_id
    WHERE s.snapshot_id = newest.snapshot_id
    OFFSET 0
) AS c;
