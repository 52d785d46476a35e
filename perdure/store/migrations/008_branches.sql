-- Forks, which share their sources' entries, blobs and snapshots; and people's notes on a job's cycles.

ALTER TABLE jobs
    ADD forked_from text,
    ADD forked_at   integer,                -- the cycle
    ADD family      text,                   -- the job at the root of its tree, if that is not itself
    ADD base        integer NOT NULL DEFAULT 0,  -- the last entry that it inherits
    ADD seen_at     text,                   -- where its commands see the workspace: at the original's path
    ADD shadow      text;                   -- the repository of its snapshots, one to an original workspace

UPDATE jobs SET shadow = md5(workspace);
ALTER TABLE jobs ALTER shadow SET NOT NULL;
CREATE INDEX jobs_by_family ON jobs (family) WHERE family IS NOT NULL;
CREATE INDEX jobs_by_shadow ON jobs (shadow);

-- A source's entries and blobs outlast it for as long as a row here names them.
CREATE TABLE inherited (
    job    text NOT NULL REFERENCES jobs ON DELETE CASCADE,
    source text NOT NULL,
    last   integer NOT NULL,
    PRIMARY KEY (job, source)
);

CREATE INDEX inherited_by_source ON inherited (source, last);
ALTER TABLE blobs DROP CONSTRAINT blobs_job_fkey;

-- Whose entries make up a job's journal, and up to which.
CREATE FUNCTION parts_of(text) RETURNS TABLE (source text, last integer) LANGUAGE sql STABLE AS $$
    SELECT source, last FROM inherited WHERE job = $1 UNION ALL SELECT $1, 2147483647
$$;

CREATE INDEX entries_closing ON entries (job, cycle) WHERE kind = 'pulse';
CREATE INDEX entries_marking ON entries (job, kind, seq) WHERE kind IN ('epoch', 'snapshot');

CREATE TABLE notes (
    job        text NOT NULL REFERENCES jobs ON DELETE CASCADE,
    cycle      integer NOT NULL,
    label      text,
    text       text,
    by         text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (job, label)
);
