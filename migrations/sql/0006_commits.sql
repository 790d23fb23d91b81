-- A change to an account takes the log's lock and commits in one message, so a node that freezes
-- can never be holding that lock. Such a message has no parameters. The events are therefore staged
-- first, in settings that last as long as the transaction.

CREATE FUNCTION stage_change(new_events new_event[], erased_subjects uuid[])
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM set_config('forgium.new_events', new_events::text, true);
    PERFORM set_config('forgium.erased_subjects', erased_subjects::text, true);
END $$;

CREATE FUNCTION append_staged_change() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    new_events new_event[] := current_setting('forgium.new_events');
    erased_subjects uuid[] := current_setting('forgium.erased_subjects');
    erased uuid;
BEGIN
    PERFORM append_events(new_events);
    -- The lock is now held. An earlier turn's text is deleted here, and a later turn sees `erasures`.
    FOREACH erased IN ARRAY erased_subjects LOOP
        DELETE FROM messages WHERE subject = erased;
    END LOOP;
    PERFORM pg_notify('forgium_log', '');
END $$;

-- Writes what this many turns would, and undoes it. It fails whenever a turn's commit would.
CREATE FUNCTION probe_writes(turns integer) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    nobody uuid := gen_random_uuid();
    filler text := repeat('.', 500);
BEGIN
    INSERT INTO events (position, at, id, account_id, type, actor, data)
    SELECT -n, now(), nobody, nobody, 'probe', 'system', filler FROM generate_series(1, turns) AS n;
    INSERT INTO messages (position, at, account_id, subject, conversation, conversation_id, message, memory)
    SELECT -n, now(), nobody, nobody, nobody, '', filler, '' FROM generate_series(1, turns) AS n;
    RAISE SQLSTATE 'FG000';
EXCEPTION WHEN SQLSTATE 'FG000' THEN
    NULL;
END $$;
