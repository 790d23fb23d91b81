-- Keys and secrets. They must be deletable, so they live beside the log and share its commits.

-- A revoked key has no row.
CREATE TABLE api_keys (
    digest     bytea PRIMARY KEY,
    key_id     uuid NOT NULL UNIQUE,
    account_id uuid NOT NULL,
    scope      text NOT NULL
);

CREATE TABLE public_keys (
    kid        text PRIMARY KEY,
    purpose    text NOT NULL,
    public_key bytea NOT NULL,
    signs_from timestamptz NOT NULL
);

-- A schema of its own, so that the query role can be granted all of "public" and none of this.
CREATE SCHEMA vault;

-- The one key that encrypts the secrets, itself encrypted by the master key.
CREATE TABLE vault.data_key (
    is_only    boolean PRIMARY KEY DEFAULT true CHECK (is_only),
    ciphertext bytea NOT NULL
);

CREATE TABLE vault.secrets (
    -- An account, or all zeros for the signing keys.
    owner      uuid,
    name       text,
    ciphertext bytea NOT NULL,
    PRIMARY KEY (owner, name)
);
