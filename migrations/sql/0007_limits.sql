-- When each user's turns of the last minute began, for accounts that limit them. It is unlogged,
-- because a count that a crash loses was about to lapse anyway.
CREATE UNLOGGED TABLE recent_turns (
    subject  uuid PRIMARY KEY,
    began_at timestamptz[] NOT NULL
);

-- Counts a turn and gives null, or gives the seconds until the user may have another.
CREATE FUNCTION count_turn(who uuid, most integer) RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
    recent timestamptz[];
BEGIN
    -- The upsert locks the row, so turns that arrive together on different nodes are counted in turn.
    INSERT INTO recent_turns VALUES (who, '{}')
    ON CONFLICT (subject) DO UPDATE SET began_at = ARRAY(
        SELECT at FROM unnest(recent_turns.began_at) AS at
        WHERE at > now() - interval '1 minute' ORDER BY at DESC)
    RETURNING began_at INTO recent;
    IF cardinality(recent) >= most THEN
        RETURN ceil(extract(epoch FROM recent[most] + interval '1 minute' - now()));
    END IF;
    UPDATE recent_turns SET began_at = now() || recent WHERE subject = who;
    RETURN NULL;
END $$;
