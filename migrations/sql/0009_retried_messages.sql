-- A message that is sent again with its Idempotency-Key gets its first reply again.

-- Turns queue behind a lock that is being waited for, so this gives up rather than wait for a backup.
SET LOCAL lock_timeout = '5s';

-- The reply is kept with its message, so it expires and is erased with it.
ALTER TABLE messages ADD COLUMN reply text, ALTER reply SET STATISTICS 0;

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

-- An attempt that was taken for dead, and replaced, commits nothing.
CREATE FUNCTION append_keyed_turn(
    new_events new_event[], m new_message, turn_key uuid, attempt uuid, whole_reply text
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    run_position bigint;
BEGIN
    PERFORM append_turns(new_events, ARRAY[m]);
    SELECT max(position) - cardinality(new_events) + 1 INTO run_position FROM events;
    UPDATE turn_keys SET conversation = m.conversation, position = run_position
    WHERE (subject, key, holder) = (m.subject, turn_key, attempt);
    IF NOT FOUND AND EXISTS (SELECT FROM turn_keys WHERE (subject, key) = (m.subject, turn_key)) THEN
        RAISE 'another attempt has taken over this message';
    END IF;
    UPDATE messages SET reply = whole_reply
    WHERE (subject, conversation, position) = (m.subject, m.conversation, run_position);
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
        DELETE FROM turn_keys WHERE subject = erased;
    END LOOP;
    PERFORM pg_notify('forgium_log', '');
END $$;
