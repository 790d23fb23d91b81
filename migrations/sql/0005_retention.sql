-- Every retention that the installation has had. Rows are only ever added.
CREATE TABLE retention_changes (
    id           bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    at           timestamptz NOT NULL DEFAULT clock_timestamp(),
    setting      text NOT NULL CHECK (setting IN ('audit', 'message')),
    milliseconds bigint NOT NULL CHECK (milliseconds > 0),
    is_default   boolean NOT NULL,
    -- The database login of the process that stored it.
    login        text NOT NULL DEFAULT session_user
);

-- A chosen value wins over a default, even one that another node stored a moment later.
CREATE FUNCTION retention_in_force(wanted text) RETURNS bigint LANGUAGE sql STABLE
RETURN (
    SELECT milliseconds FROM retention_changes WHERE setting = wanted
    ORDER BY is_default, id DESC LIMIT 1
);

-- The right to sweep. It lapses unless it is renewed, so a frozen sweeper is replaced.
CREATE TABLE sweep_lease (
    is_only     boolean PRIMARY KEY DEFAULT true CHECK (is_only),
    holder      uuid,
    held_until  timestamptz NOT NULL DEFAULT now(),
    finished_at timestamptz NOT NULL DEFAULT now()
);

INSERT INTO sweep_lease DEFAULT VALUES;
