-- ANALYZE copies sample values into pg_statistic, where they would outlast an erasure. No query
-- filters on these columns, so they get no statistics. Restating a column's type rewrites nothing,
-- and is how its owner deletes the statistics that it already has.

-- Turns queue behind a lock that is being waited for, so this gives up rather than wait for a backup.
SET LOCAL lock_timeout = '5s';

ALTER TABLE messages
    ALTER conversation_id TYPE text, ALTER conversation_id SET STATISTICS 0,
    ALTER message TYPE text, ALTER message SET STATISTICS 0,
    ALTER memory TYPE text, ALTER memory SET STATISTICS 0;
