-- The query role's login: it reads the log and the views, and cannot see the schema `vault`.
-- Run it with psql, as the user that the other roles connect as, before or after the first start:
--
--     FORGIUM_QUERY_PASSWORD=... psql "$FORGIUM_DATABASE_URL" -f query-role.sql

\set ON_ERROR_STOP on
\getenv password FORGIUM_QUERY_PASSWORD

SELECT 'CREATE ROLE forgium_query'
WHERE NOT EXISTS (SELECT FROM pg_roles WHERE rolname = 'forgium_query') \gexec

ALTER ROLE forgium_query LOGIN PASSWORD :'password';
ALTER ROLE forgium_query SET default_transaction_read_only = on;

GRANT USAGE ON SCHEMA public TO forgium_query;
GRANT SELECT ON ALL TABLES IN SCHEMA public TO forgium_query;
ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT SELECT ON TABLES TO forgium_query;
