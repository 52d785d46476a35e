-- Child jobs, mail between agents, and teams' boards and ledgers.

ALTER TABLE jobs
    ADD parent    text,
    ADD ancestors text[],                   -- from the root down; NULL for a job that nobody spawned
    ADD task      text,                     -- its parent's name for it, which makes a retried spawn harmless
    ADD children  integer NOT NULL DEFAULT 0,
    ADD drawn     integer NOT NULL DEFAULT 0;  -- the cycle that its tree's budget last let it begin

CREATE UNIQUE INDEX jobs_by_parent ON jobs (parent, task) WHERE parent IS NOT NULL;
CREATE INDEX jobs_by_root ON jobs ((ancestors[1])) WHERE ancestors IS NOT NULL;
CREATE INDEX jobs_of_teams ON jobs (n) WHERE spec ->> 'team' IS NOT NULL;

CREATE FUNCTION descendants_of(text) RETURNS SETOF text LANGUAGE sql STABLE AS $$
    SELECT kin.id FROM jobs me JOIN jobs kin ON kin.ancestors IS NOT NULL AND kin.ancestors[1] = coalesce(me.ancestors[1], me.id)
    WHERE me.id = $1 AND me.id = ANY(kin.ancestors)
$$;

-- What a job's whole tree has spent, counting each model call under way at the average price of those before it.
-- If that is within the limits, this job's next call is counted too.
CREATE FUNCTION draw_on_tree(job text, cycle integer, max_cycles bigint, max_tokens bigint, max_usd float,
                             OUT cycles bigint, OUT tokens bigint, OUT usd float)
LANGUAGE plpgsql AS $$
DECLARE
    root    text := (SELECT coalesce(ancestors[1], id) FROM jobs WHERE id = job);
    pending bigint;
BEGIN
    PERFORM pg_advisory_xact_lock(7, hashtext(root));
    SELECT sum((pulse ->> 'cycles')::bigint), sum((pulse -> 'usage' ->> 'tokens')::bigint),
           sum((pulse -> 'usage' ->> 'usd')::float),
           count(*) FILTER (WHERE id <> job AND status = 'running' AND drawn > (pulse ->> 'cycles')::integer)
    INTO cycles, tokens, usd, pending
    FROM jobs WHERE id = root OR (ancestors IS NOT NULL AND ancestors[1] = root);
    tokens := tokens + pending * tokens / greatest(cycles, 1);
    usd := usd + pending * usd / greatest(cycles, 1);
    cycles := cycles + pending;
    UPDATE jobs SET drawn = cycle WHERE id = job AND cycles < max_cycles AND tokens < max_tokens AND usd < max_usd;
END $$;

CREATE TABLE letters (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    key        text UNIQUE,
    sender     text NOT NULL,
    recipient  text NOT NULL REFERENCES agents ON DELETE CASCADE,
    text       text NOT NULL,
    job        text REFERENCES jobs ON DELETE CASCADE,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE INDEX letters_by_recipient ON letters (recipient, id);
CREATE INDEX letters_waiting ON letters (recipient, id) WHERE job IS NULL;
CREATE INDEX letters_by_job ON letters (job);

CREATE TABLE agent_keys (
    key         text PRIMARY KEY,
    agent       text NOT NULL,
    sealed      text NOT NULL,
    endorsement text NOT NULL,
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    revoked_at  timestamptz
);

CREATE UNIQUE INDEX agent_keys_in_use ON agent_keys (agent) WHERE revoked_at IS NULL;

CREATE TABLE ledger (
    n      bigint GENERATED ALWAYS AS IDENTITY,
    team   text NOT NULL REFERENCES jobs ON DELETE CASCADE,
    writer text NOT NULL,
    seq    integer NOT NULL,
    once   text,                            -- makes a retried entry harmless
    body   text NOT NULL,
    PRIMARY KEY (team, writer, seq),
    UNIQUE (team, once)
);

CREATE INDEX ledger_in_order ON ledger (team, n);
CREATE TRIGGER append_only BEFORE UPDATE ON ledger FOR EACH STATEMENT EXECUTE FUNCTION refuse_rewrite();

-- The ledger's claims as they stand, written with them, so that a claim is one atomic step.
CREATE TABLE tasks (
    team     text NOT NULL REFERENCES jobs ON DELETE CASCADE,
    id       integer NOT NULL,
    title    text NOT NULL,
    status   text NOT NULL DEFAULT 'open',
    holder   text,
    attempts integer NOT NULL DEFAULT 0,
    PRIMARY KEY (team, id)
);

CREATE INDEX tasks_open ON tasks (team, id) WHERE status = 'open';
