-- What people decide, what agents spend, and who may do what.

CREATE TABLE approvals (
    id         text PRIMARY KEY,
    n          bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
    job        text NOT NULL REFERENCES jobs ON DELETE CASCADE,
    ask        json NOT NULL,
    ruling     json,
    created_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz,
    decided_at timestamptz
);

CREATE INDEX approvals_by_job ON approvals (job, n);
CREATE INDEX approvals_open ON approvals (n) WHERE ruling IS NULL;

-- Sharded, so that an agent's jobs do not all commit through one row's lock.
CREATE TABLE spend (
    agent  text NOT NULL,
    day    date NOT NULL,
    shard  integer NOT NULL,
    usd    double precision NOT NULL,
    tokens bigint NOT NULL,
    PRIMARY KEY (agent, day, shard)
) WITH (fillfactor = 50);

CREATE TABLE track_records (
    agent   text NOT NULL REFERENCES agents ON DELETE CASCADE,
    tool    text NOT NULL,
    verdict text NOT NULL,
    calls   bigint NOT NULL,
    PRIMARY KEY (agent, tool, verdict)
);

-- As a job ends, its verdicts join its agent's record and what it still asked is withdrawn.
CREATE FUNCTION close_job() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO track_records
    SELECT NEW.agent, tool.key, verdict.key, verdict.value::bigint
    FROM json_each(NEW.pulse -> 'tally') tool, json_each_text(tool.value) verdict
    ORDER BY 2, 3
    ON CONFLICT (agent, tool, verdict) DO UPDATE SET calls = track_records.calls + excluded.calls;
    UPDATE approvals SET ruling = '{"status": "withdrawn"}', decided_at = now() WHERE job = NEW.id AND ruling IS NULL;
    RETURN NULL;
END $$;

CREATE TRIGGER close_job AFTER UPDATE OF ended_at ON jobs FOR EACH ROW
WHEN (OLD.ended_at IS NULL AND NEW.ended_at IS NOT NULL) EXECUTE FUNCTION close_job();

CREATE TABLE secrets (
    name       text PRIMARY KEY,
    sealed     text NOT NULL,
    updated_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE tokens (
    name       text PRIMARY KEY,
    sha256     bytea NOT NULL UNIQUE,
    scope      text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE audit (
    id      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at      timestamptz NOT NULL DEFAULT now(),
    actor   text NOT NULL,
    action  text NOT NULL,
    subject text NOT NULL,
    detail  json NOT NULL
);

CREATE INDEX audit_by_subject ON audit (subject, id);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE ON audit FOR EACH STATEMENT EXECUTE FUNCTION refuse_rewrite();
