-- Users' words. They must be forgettable, so they live beside the log and share its commits.

-- One row a turn, never updated: turns in one conversation need no lock.
CREATE TABLE messages (
    -- That of the turn's event.
    position        bigint,
    at              timestamptz NOT NULL,
    account_id      uuid NOT NULL,
    subject         uuid,
    conversation    uuid,
    conversation_id text NOT NULL,
    message         text NOT NULL,
    memory          text NOT NULL,
    PRIMARY KEY (subject, conversation, position)
);

CREATE INDEX messages_by_age ON messages (at);

-- Stops a turn that was in flight during an erasure from storing its words afterwards.
CREATE TABLE erasures (
    subject         uuid PRIMARY KEY,
    account_version bigint NOT NULL,
    at              timestamptz NOT NULL
);

CREATE TYPE new_message AS (
    -- Which of the new events it belongs to, from 1.
    event_ordinal bigint,
    -- The account's version when the turn began.
    account_version bigint,
    at timestamptz, account_id uuid, subject uuid, conversation uuid,
    conversation_id text, message text, memory text
);

CREATE FUNCTION append_turns(new_events new_event[], new_messages new_message[])
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    head bigint := append_events(new_events);
BEGIN
    INSERT INTO messages (position, at, account_id, subject, conversation, conversation_id, message, memory)
    SELECT head + m.event_ordinal, m.at, m.account_id, m.subject, m.conversation, m.conversation_id, m.message, m.memory
    FROM unnest(new_messages) AS m
    WHERE NOT EXISTS (
        SELECT FROM erasures WHERE subject = m.subject AND account_version > m.account_version
    );
END $$;
