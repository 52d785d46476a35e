-- People signed in to the console, and files on their way to a new job's workspace.

-- Each stands for a token, and is worth nothing once that is revoked or changed.
CREATE TABLE sessions (
    sha256     bytea PRIMARY KEY,
    token      bytea NOT NULL,              -- its hash
    is_link    boolean NOT NULL,            -- good only for being exchanged, once
    expires_at timestamptz NOT NULL
);

-- A row lasts until a worker has written the file.
CREATE TABLE attachments (
    job   text NOT NULL REFERENCES jobs ON DELETE CASCADE,
    name  text NOT NULL,
    bytes bytea NOT NULL,
    PRIMARY KEY (job, name)
);

CREATE INDEX spend_by_day ON spend (day);
