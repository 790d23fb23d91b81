-- Views that exist are given their new parts here, so that an upgrade does not have to rebuild them.
DO $$
BEGIN
    IF to_regclass(quote_ident(current_schema()) || '.runs') IS NOT NULL
       AND to_regclass(quote_ident(current_schema()) || '.ratings') IS NULL THEN
        CREATE INDEX runs_by_revision ON runs (account_id, capability_id, revision, outcome, at);
        CREATE INDEX runs_by_outcome ON runs (account_id, outcome, at) WHERE outcome <> 'answered';
        CREATE TABLE ratings (
            -- The run's position and time, so that a rating is swept with its run.
            position      bigint PRIMARY KEY,
            at            timestamptz NOT NULL,
            account_id    uuid NOT NULL,
            capability_id uuid NOT NULL,
            revision      integer NOT NULL,
            outcome       text NOT NULL,
            rating        text NOT NULL
        );
        CREATE INDEX ratings_by_age ON ratings (account_id, at);
        CREATE INDEX ratings_by_outcome ON ratings (account_id, rating, outcome, at);
        CREATE INDEX ratings_by_capability ON ratings (account_id, capability_id, rating, outcome, at);
    END IF;
END $$;
