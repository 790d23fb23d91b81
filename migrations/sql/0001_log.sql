-- The event log: the only source of truth.
--
-- Invariant: positions are assigned under one lock that is held until commit, so they become
-- visible in order. Followers rely on that, and have no gap handling.

CREATE TABLE events (
    position   bigint PRIMARY KEY,
    at         timestamptz NOT NULL,
    id         uuid NOT NULL,
    account_id uuid NOT NULL,
    -- The account itself for a permanent event, an interaction for its events, else null.
    stream     uuid,
    version    bigint,
    type       text NOT NULL,
    actor      text NOT NULL,
    -- Text, because jsonb would reorder keys and rewrite numbers under the audit hash.
    data       text NOT NULL,
    -- A permanent event's signed link in the audit chain.
    seal       text
);

CREATE UNIQUE INDEX events_expected_version ON events (stream, version) WHERE stream IS NOT NULL;
CREATE INDEX events_by_account ON events (account_id, position);
CREATE INDEX events_permanent ON events (position) WHERE stream = account_id;

-- The end of each account's stream. Writers of one account queue on its row.
CREATE TABLE account_heads (
    account_id uuid PRIMARY KEY,
    version    bigint NOT NULL,
    -- The signed audit checkpoint. Only the latest exists, so a shortened stream cannot match it.
    checkpoint text
);

CREATE TABLE checkpoints (
    follower text PRIMARY KEY,
    position bigint NOT NULL
);

INSERT INTO checkpoints VALUES ('catalog', 0), ('activity', 0), ('relay', 0);

CREATE TABLE idempotency_keys (
    account_id   uuid,
    key          text,
    at           timestamptz NOT NULL,
    request_hash bytea NOT NULL,
    reply        text NOT NULL,
    PRIMARY KEY (account_id, key)
);

CREATE TYPE new_event AS (
    at timestamptz, id uuid, account_id uuid, stream uuid, version bigint,
    type text, actor text, data text, seal text
);

-- An advisory lock, because a locked row slows down badly under a long snapshot such as pg_dump's.
CREATE FUNCTION lock_log() RETURNS void LANGUAGE sql
RETURN pg_advisory_xact_lock(x'666f726769756d'::bigint);

-- Returns the position before the first new event.
CREATE FUNCTION append_events(new_events new_event[]) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    head bigint;
BEGIN
    PERFORM lock_log();
    -- A statement of its own, so that its snapshot is taken after the lock is granted.
    SELECT coalesce(max(position), 0) INTO head FROM events;
    INSERT INTO events (position, at, id, account_id, stream, version, type, actor, data, seal)
    SELECT head + e.ordinality, e.at, e.id, e.account_id, e.stream, e.version, e.type, e.actor, e.data, e.seal
    FROM unnest(new_events) WITH ORDINALITY AS e;
    RETURN head;
END $$;
