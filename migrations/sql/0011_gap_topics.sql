-- Which topic each gap is in. A topic holds nothing of a message: its centroid and its label are
-- worked out from its gaps whenever they are needed.

-- Turns queue behind a lock that is being waited for, so this gives up rather than wait for a backup.
SET LOCAL lock_timeout = '5s';

CREATE TABLE gap_topics (
    id           uuid PRIMARY KEY,
    account_id   uuid NOT NULL,
    -- Itself, or the topic that it has been merged into. An old id therefore still finds its gaps.
    current_id   uuid NOT NULL,
    is_dismissed boolean NOT NULL DEFAULT false
);
CREATE INDEX gap_topics_by_current_id ON gap_topics (current_id);

-- The foreign key makes a row expire and be erased with its message, whichever node deletes that.
CREATE TABLE gap_profiles (
    subject      uuid,
    conversation uuid,
    position     bigint,
    topic_id     uuid NOT NULL,
    -- The embedding model's fingerprint. Null means words.
    model        bytea,
    profile      bytea NOT NULL,
    -- When the catalogue that it was last replayed against came to be, and what it reached there.
    replayed_for timestamptz,
    served_by    text,
    PRIMARY KEY (subject, conversation, position),
    FOREIGN KEY (subject, conversation, position) REFERENCES messages (subject, conversation, position)
        ON DELETE CASCADE
);
ALTER TABLE gap_profiles ALTER profile SET STATISTICS 0;
CREATE INDEX gap_profiles_by_topic ON gap_profiles (topic_id);

-- The right to do one job for an account's topics. It lapses, so a frozen node is replaced.
CREATE TABLE topic_leases (
    account_id uuid,
    job        text,
    holder     uuid NOT NULL,
    held_until timestamptz NOT NULL,
    PRIMARY KEY (account_id, job)
);

CREATE TYPE placed_gap AS (
    subject uuid, conversation uuid, "position" bigint, topic_id uuid, model bytea, profile bytea
);

-- One message from the node, and it waits for no row of `messages`, so it cannot hold up an erasure.
CREATE FUNCTION place_gaps(account uuid, placed placed_gap[], merged uuid[], merged_into uuid[])
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO gap_topics SELECT DISTINCT topic_id, account, topic_id FROM unnest(placed)
    ON CONFLICT DO NOTHING;
    FOR n IN 1..cardinality(merged) LOOP
        -- One of the two may have been dismissed since they were compared.
        UPDATE gap_topics SET current_id = kept.current_id
        FROM gap_topics AS kept, gap_topics AS lost
        WHERE (kept.id, lost.id) = (merged_into[n], merged[n]) AND kept.is_dismissed = lost.is_dismissed
          AND gap_topics.current_id = lost.id;
    END LOOP;
    INSERT INTO gap_profiles
    SELECT DISTINCT ON (gap.position) gap.* FROM unnest(placed) AS gap, LATERAL (
        SELECT FROM messages AS m
        WHERE (m.subject, m.conversation, m.position) = (gap.subject, gap.conversation, gap.position)
        FOR KEY SHARE SKIP LOCKED
    ) AS still_stored
    ON CONFLICT (subject, conversation, position) DO UPDATE
    SET topic_id = excluded.topic_id, model = excluded.model, profile = excluded.profile;
END $$;

-- Appends the events only if this changes the topic.
CREATE FUNCTION set_topic_dismissed(new_events new_event[], topic uuid, wanted boolean)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE gap_topics SET is_dismissed = wanted WHERE id = topic AND is_dismissed <> wanted;
    IF FOUND THEN
        PERFORM append_events(new_events);
    END IF;
END $$;
