-- Transcripts, retried messages, sessions, and keys with a label and an end.

-- Turns queue behind a lock that is being waited for, so this gives up rather than wait for a backup.
SET LOCAL lock_timeout = '5s';

-- These expire and are erased with their message.
ALTER TABLE messages
    -- What a transcript shows that the memory lacks.
    ADD transcribed text, ALTER transcribed SET STATISTICS 0,
    -- The whole reply to a message that had an Idempotency-Key.
    ADD reply text, ALTER reply SET STATISTICS 0,
    -- What the user said with their rating.
    ADD comment text, ALTER comment SET STATISTICS 0;

-- Who is behind a pseudonym, for as long as they have a message.
CREATE TABLE users (
    subject    uuid PRIMARY KEY,
    account_id uuid NOT NULL,
    user_id    text NOT NULL,
    -- No more than an hour before their last message.
    seen_at    timestamptz NOT NULL
);
ALTER TABLE users ALTER user_id SET STATISTICS 0;
CREATE INDEX users_by_id ON users (account_id, user_id);

-- The key and the request are keyed digests.
CREATE TABLE turn_keys (
    subject      uuid,
    key          uuid,
    request      uuid NOT NULL,
    at           timestamptz NOT NULL DEFAULT now(),
    -- The attempt that is running the turn. It lapses unless it is renewed, so a retry outlives a node.
    holder       uuid NOT NULL,
    held_until   timestamptz NOT NULL,
    -- Where the message is, once the turn has been committed.
    conversation uuid,
    position     bigint,
    PRIMARY KEY (subject, key)
);

CREATE TABLE sessions (
    digest     bytea PRIMARY KEY,
    key_id     uuid NOT NULL,
    subject    uuid NOT NULL,
    user_id    text NOT NULL,
    expires_at timestamptz NOT NULL,
    -- The attributes and the user's token, encrypted with the vault's key.
    sealed     bytea NOT NULL
);
ALTER TABLE sessions ALTER user_id SET STATISTICS 0, ALTER sealed SET STATISTICS 0;
CREATE INDEX sessions_by_subject ON sessions (subject);

-- A copy of a setting. A browser's preflight names no account, so this is searched by origin.
CREATE TABLE allowed_origins (
    origin     text,
    account_id uuid,
    PRIMARY KEY (origin, account_id)
);

ALTER TABLE api_keys ADD label text, ADD expires_at timestamptz, ADD last_used_at timestamptz;

-- `new_message` and `append_turns` stay as they are for the nodes that an upgrade has not reached yet.
CREATE TYPE new_turn AS (
    event_ordinal bigint, account_version bigint, at timestamptz, account_id uuid, subject uuid,
    conversation uuid, user_id text, conversation_id text, message text, memory text,
    transcribed text, reply text
);

-- Returns the position before the first new event.
CREATE FUNCTION record_turns(new_events new_event[], new_turns new_turn[])
RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    head bigint := append_events(new_events);
BEGIN
    WITH kept AS (
        SELECT * FROM unnest(new_turns) AS t
        WHERE NOT EXISTS (SELECT FROM erasures WHERE subject = t.subject AND account_version > t.account_version)
    ), stored AS (
        INSERT INTO messages (
            position, at, account_id, subject, conversation, conversation_id, message, memory, transcribed, reply)
        SELECT head + event_ordinal, at, account_id, subject, conversation, conversation_id, message, memory,
               transcribed, reply
        FROM kept
    )
    INSERT INTO users
    SELECT DISTINCT ON (subject) subject, account_id, user_id, at FROM kept
    WHERE NOT EXISTS (SELECT FROM users WHERE subject = kept.subject AND seen_at > kept.at - interval '1 hour')
    ON CONFLICT (subject) DO UPDATE SET seen_at = excluded.seen_at;
    RETURN head;
END $$;

-- An attempt that was taken for dead, and replaced, commits nothing.
CREATE FUNCTION record_keyed_turn(new_events new_event[], turn new_turn, turn_key uuid, attempt uuid)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    head bigint := record_turns(new_events, ARRAY[turn]);
BEGIN
    UPDATE turn_keys SET conversation = turn.conversation, position = head + turn.event_ordinal
    WHERE (subject, key, holder) = (turn.subject, turn_key, attempt);
    IF NOT FOUND AND EXISTS (SELECT FROM turn_keys WHERE (subject, key) = (turn.subject, turn_key)) THEN
        RAISE 'another attempt has taken over this message';
    END IF;
END $$;

CREATE FUNCTION record_feedback(new_events new_event[], who uuid, thread uuid, run_position bigint, said text)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM append_events(new_events);
    UPDATE messages SET comment = said WHERE (subject, conversation, position) = (who, thread, run_position);
END $$;

CREATE OR REPLACE FUNCTION append_staged_change() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    new_events new_event[] := current_setting('forgium.new_events');
    erased_subjects uuid[] := current_setting('forgium.erased_subjects');
    erased uuid;
BEGIN
    PERFORM append_events(new_events);
    -- The lock is now held. An earlier turn's text is deleted here, and a later turn sees `erasures`.
    FOREACH erased IN ARRAY erased_subjects LOOP
        DELETE FROM messages WHERE subject = erased;
        DELETE FROM users WHERE subject = erased;
        DELETE FROM turn_keys WHERE subject = erased;
        DELETE FROM sessions WHERE subject = erased;
    END LOOP;
    PERFORM pg_notify('forgium_log', '');
END $$;
