-- Agents, their jobs, and each job's inbox and journal.
-- JSON that a model may see is `json` or `text`, never `jsonb`, which reorders keys.

CREATE TABLE agents (
    name        text PRIMARY KEY,
    spec        json NOT NULL,
    concurrency integer NOT NULL,
    paused      boolean NOT NULL DEFAULT false,
    created_at  timestamptz NOT NULL DEFAULT now()
);

INSERT INTO agents (name, spec, concurrency) VALUES ('default', '{"concurrency": 8}', 8);

CREATE TABLE jobs (
    id         text PRIMARY KEY,
    n          bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
    agent      text NOT NULL REFERENCES agents,
    goal       text NOT NULL,
    spec       json NOT NULL,
    host       text NOT NULL,
    workspace  text COLLATE "C" NOT NULL,
    managed    boolean NOT NULL,            -- Perdure made the workspace, and deletes it with the job
    folder     text NOT NULL,               -- the sandbox's claims and outputs
    created_at timestamptz NOT NULL DEFAULT now(),

    -- Who may write, and how far the journal and the inbox go.
    owner      bigint NOT NULL DEFAULT 0,
    head       integer NOT NULL DEFAULT 0,
    hash       bytea NOT NULL DEFAULT decode(repeat('00', 32), 'hex'),
    epoch      integer NOT NULL DEFAULT 1,  -- where a cold worker starts to read
    mail       integer NOT NULL DEFAULT 0,
    slot       boolean NOT NULL DEFAULT false,
    owed_at    timestamptz DEFAULT now(),   -- since when its workflow should have woken; a worker clears it
    watched_to timestamptz NOT NULL DEFAULT '-infinity',

    -- A projection of the journal, written by the statement that appends to it.
    status     text NOT NULL DEFAULT 'queued',
    reason     text,
    pulse      json NOT NULL,
    report     json NOT NULL,
    ended_at   timestamptz
) WITH (fillfactor = 70);

CREATE INDEX jobs_by_agent ON jobs (agent, n);
CREATE INDEX jobs_by_status ON jobs (status, n);
CREATE INDEX jobs_in_slots ON jobs (agent) WHERE slot;
CREATE INDEX jobs_in_line ON jobs (agent, n) WHERE status = 'queued' AND NOT slot;
CREATE INDEX jobs_in_folders ON jobs (workspace, n) WHERE ended_at IS NULL;
CREATE INDEX jobs_owed ON jobs (owed_at) WHERE owed_at IS NOT NULL;
CREATE INDEX jobs_ended ON jobs (ended_at) WHERE ended_at IS NOT NULL;

CREATE TABLE submissions (
    key         text PRIMARY KEY,
    fingerprint text NOT NULL,
    job         text NOT NULL REFERENCES jobs ON DELETE CASCADE
);

CREATE INDEX submissions_by_job ON submissions (job);

CREATE TABLE inbox (
    job  text NOT NULL REFERENCES jobs ON DELETE CASCADE,
    mail integer NOT NULL,
    key  text,                              -- makes a retried delivery harmless
    body text NOT NULL,
    PRIMARY KEY (job, mail),
    UNIQUE (job, key)
);

-- No foreign key: it would be checked once for every entry of every append.
CREATE TABLE entries (
    job   text NOT NULL,
    seq   integer NOT NULL,
    cycle integer NOT NULL,
    kind  text NOT NULL,
    body  text NOT NULL,
    hash  bytea NOT NULL,                   -- sha256(parent's hash || body)
    PRIMARY KEY (job, seq)
);

DO $$ BEGIN
    ALTER TABLE entries ALTER body SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN NULL;
END $$;

CREATE FUNCTION refuse_rewrite() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;
END $$;

CREATE TRIGGER append_only BEFORE UPDATE ON entries FOR EACH STATEMENT EXECUTE FUNCTION refuse_rewrite();

CREATE TABLE blobs (
    job    text NOT NULL REFERENCES jobs ON DELETE CASCADE,
    sha256 text NOT NULL,
    bytes  bytea NOT NULL,
    PRIMARY KEY (job, sha256)
);

CREATE TABLE workers (
    id         text PRIMARY KEY,
    host       text NOT NULL,
    home       text NOT NULL,
    pid        integer NOT NULL,
    started_at timestamptz NOT NULL DEFAULT now(),
    seen_at    timestamptz NOT NULL DEFAULT now()
);

CREATE VIEW live_workers AS SELECT * FROM workers WHERE seen_at > now() - interval '7 seconds';

-- The unfinished jobs whose folder is this one, or inside it, or around it.
CREATE FUNCTION jobs_sharing(on_host text, path text) RETURNS TABLE (id text, n bigint, agent text)
LANGUAGE sql STABLE AS $$
    SELECT id, n, agent FROM jobs
    WHERE ended_at IS NULL AND host = on_host AND workspace > path || '/' AND workspace < path || '0'
    UNION ALL
    SELECT around.* FROM generate_series(2, cardinality(string_to_array(path, '/'))) depth, LATERAL (
        SELECT id, n, agent FROM jobs
        WHERE ended_at IS NULL AND host = on_host
          AND workspace = array_to_string((string_to_array(path, '/'))[1:depth], '/')
        ORDER BY n LIMIT 1
    ) around
$$;

-- A folder belongs to the oldest unfinished job in it, even while that job is paused.
CREATE FUNCTION folder_holder(on_host text, path text, younger bigint) RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT id FROM jobs_sharing(on_host, path) WHERE n < younger ORDER BY n LIMIT 1);
END $$;

-- The jobs that an agent's free slots would go to, oldest first.
CREATE FUNCTION next_in_line(of_agent text) RETURNS SETOF text LANGUAGE sql STABLE AS $$
    SELECT id FROM jobs
    WHERE agent = of_agent AND status = 'queued' AND NOT slot
      AND host IN (SELECT host FROM live_workers) AND folder_holder(host, workspace, n) IS NULL
    ORDER BY n
    LIMIT (
        SELECT CASE WHEN paused THEN 0
                    ELSE greatest(concurrency - (SELECT count(*) FROM jobs WHERE agent = of_agent AND slot), 0) END
        FROM agents WHERE name = of_agent
    )
$$;

-- Give a job one of its agent's slots, or put it in line. Returns why it must wait, or NULL.
CREATE FUNCTION take_slot(job text, attempt bigint) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    me     jobs;
    mine   agents;
    holder text;
BEGIN
    PERFORM pg_advisory_xact_lock(1, hashtext(agent)) FROM jobs WHERE id = job;
    SELECT * INTO me FROM jobs WHERE id = job AND owner = attempt AND ended_at IS NULL FOR NO KEY UPDATE;
    IF NOT FOUND THEN RETURN 'another attempt owns the job'; END IF;
    SELECT * INTO mine FROM agents WHERE name = me.agent;
    holder := folder_holder(me.host, me.workspace, me.n);

    -- Ranking the line is needed only when there may be too few slots for all who are ahead.
    IF holder IS NULL AND NOT mine.paused AND mine.concurrency >
        (SELECT count(*) FROM jobs WHERE agent = me.agent AND slot) +
        (SELECT count(*) FROM (
            SELECT FROM jobs WHERE agent = me.agent AND status = 'queued' AND NOT slot AND n < me.n
            LIMIT mine.concurrency) ahead)
    THEN
        UPDATE jobs SET slot = true WHERE id = job;
        RETURN NULL;
    END IF;

    UPDATE jobs SET status = 'queued', reason = NULL WHERE id = job;
    UPDATE jobs SET slot = true WHERE id = job AND id IN (SELECT next_in_line(me.agent));
    RETURN CASE WHEN FOUND THEN NULL
                WHEN holder IS NOT NULL THEN format('job %s holds the folder', holder)
                WHEN mine.paused THEN format('agent %s is paused', me.agent)
                ELSE format('agent %s is running as many jobs as it may', me.agent) END;
END $$;
