-- Capabilities' embeddings, kept because a large catalogue takes many seconds to embed. They hold
-- nothing of a user's, and any that is deleted is computed again.
CREATE TABLE meanings (
    account_id uuid,
    -- Of the embedding model and of the texts that it read.
    digest     bytea,
    vector     real[] NOT NULL,
    PRIMARY KEY (account_id, digest)
);
