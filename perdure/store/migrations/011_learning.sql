-- Extensions: how many reloads have been asked for, and what each worker made of its latest.

CREATE TABLE extension_reloads (generation bigint NOT NULL);
INSERT INTO extension_reloads VALUES (0);

CREATE TABLE extension_reports (
    worker     text PRIMARY KEY,
    generation bigint NOT NULL,
    extensions json NOT NULL,
    at         timestamptz NOT NULL DEFAULT now()
);

-- Skills that agents write. One is a draft while its job runs, and nothing at all unless that job is verified.

CREATE TABLE skills (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    agent        text NOT NULL REFERENCES agents ON DELETE CASCADE,
    name         text NOT NULL,
    description  text NOT NULL,
    instructions text NOT NULL,
    status       text NOT NULL,
    job          text,                      -- NULL if a person gave it
    created_at   timestamptz NOT NULL DEFAULT now()
);

CREATE INDEX skills_by_agent ON skills (agent, name);
CREATE UNIQUE INDEX skills_drafted ON skills (job, name) WHERE status = 'draft';
CREATE UNIQUE INDEX skills_pending ON skills (agent, name) WHERE status = 'pending';
CREATE UNIQUE INDEX skills_kept ON skills (agent, name) WHERE status IN ('active', 'disabled');

-- In the statement that ends the job, so that no crash can come between.
-- Autonomy never overrules a person: it replaces no skill that one gave or disabled.
CREATE FUNCTION settle_skills() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    draft skills;
    alone boolean;
BEGIN
    FOR draft IN SELECT * FROM skills WHERE job = NEW.id AND status = 'draft' LOOP
        IF NEW.pulse ->> 'outcome' IS DISTINCT FROM 'verified' THEN
            DELETE FROM skills WHERE id = draft.id;
            CONTINUE;
        END IF;
        PERFORM pg_advisory_xact_lock(11, hashtext(draft.agent));
        alone := (SELECT spec ->> 'autonomy' IS NOT DISTINCT FROM 'high' FROM agents WHERE name = draft.agent) AND NOT EXISTS (
            SELECT FROM skills WHERE (agent, name) = (draft.agent, draft.name)
                AND (status = 'disabled' OR status = 'active' AND job IS NULL)
        );
        DELETE FROM skills WHERE (agent, name) = (draft.agent, draft.name)
            AND (status = 'pending' OR alone AND status = 'active');
        UPDATE skills SET status = CASE WHEN alone THEN 'active' ELSE 'pending' END WHERE id = draft.id;
        INSERT INTO audit (actor, action, subject, detail) VALUES (
            'job ' || NEW.id, CASE WHEN alone THEN 'skill.allow' ELSE 'skill.propose' END,
            draft.agent || '.' || draft.name, json_build_object('id', draft.id)
        );
    END LOOP;
    RETURN NULL;
END $$;

CREATE TRIGGER settle_skills AFTER UPDATE OF ended_at ON jobs FOR EACH ROW
WHEN (OLD.ended_at IS NULL AND NEW.ended_at IS NOT NULL) EXECUTE FUNCTION settle_skills();

-- Heuristics, and the latest jobs that they are mined from.

ALTER TABLE jobs ADD studied boolean NOT NULL DEFAULT false;
CREATE INDEX jobs_unstudied ON jobs (agent, ended_at) WHERE ended_at IS NOT NULL AND NOT studied;

CREATE TABLE experiences (
    n        bigint GENERATED ALWAYS AS IDENTITY,
    job      text PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    agent    text NOT NULL,
    verified boolean NOT NULL,
    patterns text[] NOT NULL
);

CREATE INDEX experiences_in_order ON experiences (agent, n);

CREATE TABLE heuristics (
    id               bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    agent            text NOT NULL REFERENCES agents ON DELETE CASCADE,
    pattern          text NOT NULL,
    advice           text NOT NULL,
    verified_with    float NOT NULL,
    failed_with      float NOT NULL,
    verified_without float NOT NULL,
    failed_without   float NOT NULL,
    confidence       float NOT NULL,
    dismissed        boolean NOT NULL,
    UNIQUE (agent, pattern)
);

ALTER TABLE agents ADD cloned_from text;

-- The views for ad hoc questions: see docs/queries.md. Every view named v_… is open to `perdure query`.

CREATE VIEW v_agents AS
SELECT name, cloned_from, spec ->> 'model' AS model, coalesce(spec ->> 'autonomy', 'medium') AS autonomy, paused, created_at
FROM agents;

CREATE VIEW v_jobs AS
SELECT id, agent, goal, status, reason, pulse ->> 'outcome' AS outcome, report ->> 'model' AS model,
    (pulse ->> 'cycles')::integer AS cycles, (pulse -> 'usage' ->> 'tokens')::bigint AS tokens,
    (pulse -> 'usage' ->> 'usd')::numeric AS usd, report ->> 'result' AS result, parent, forked_from, forked_at,
    created_at, ended_at
FROM jobs;

CREATE VIEW v_journal AS
SELECT part.job, seq, cycle, kind, (body::json ->> 'at')::timestamptz AS at, source AS written_by, body::jsonb AS entry
FROM (SELECT job, source, last FROM inherited UNION ALL SELECT id, id, 2147483647 FROM jobs) part
JOIN entries ON entries.job = source AND seq <= last;

-- An act's key is JOB-DECISION-NUMBER-HASH, which finds its call.
CREATE VIEW v_verdicts AS
SELECT jobs.id AS job, jobs.agent, judged.seq, judged.cycle, (act.entry ->> 'at')::timestamptz AS at,
    act.entry ->> 'tool' AS tool,
    coalesce(
        nullif(rewrite.arguments, 'null'),
        CASE WHEN made.call ->> 'name' = 'call_tool' THEN made.call #> '{arguments,arguments}' ELSE made.call -> 'arguments' END
    ) AS arguments,
    judged.body::json ->> 'verdict' AS verdict, act.entry ->> 'text' AS result, (act.entry ->> 'seconds')::float AS seconds
FROM jobs
JOIN entries judged ON judged.job = jobs.id AND judged.kind = 'judge'
LEFT JOIN LATERAL (
    SELECT seq, body::jsonb AS entry, string_to_array(body::json ->> 'key', '-') AS key FROM entries
    WHERE job = judged.job AND seq < judged.seq AND kind = 'act' ORDER BY seq DESC LIMIT 1
) act ON true
LEFT JOIN LATERAL (
    SELECT jsonb_path_query_array(body::jsonb, '$.parts[*] ? (@.type == "call")') -> (key[3]::integer - 1) AS call
    FROM entries WHERE job = judged.job AND seq = key[2]::integer LIMIT 1
) made ON true
LEFT JOIN LATERAL (
    SELECT body::jsonb -> 'arguments' AS arguments FROM entries
    WHERE job = judged.job AND seq > key[2]::integer AND seq < act.seq AND kind IN ('hook', 'judge')
    ORDER BY seq DESC LIMIT 1
) rewrite ON true;

CREATE VIEW v_memories AS
SELECT CASE WHEN owner NOT LIKE '@%' THEN owner END AS agent,
    CASE WHEN owner LIKE '@%' THEN substr(owner, 2) END AS collection,
    id, kind, text, source, reason, at, recalls, superseded::jsonb
FROM memories;

CREATE VIEW v_lineage AS
SELECT id AS child, forked_from AS parent, 'fork' AS relation, forked_at AS cycle FROM jobs WHERE forked_from IS NOT NULL
UNION ALL
SELECT id, parent, 'spawn', NULL FROM jobs WHERE parent IS NOT NULL
UNION ALL
SELECT name, cloned_from, 'clone', NULL FROM agents WHERE cloned_from IS NOT NULL;
