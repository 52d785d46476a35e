-- What deleted jobs have left on their hosts, and the trace that a job's spans belong to.

-- Only a worker on the host can remove a job's files, and there may be none when the job is deleted.
CREATE TABLE remains (
    host text NOT NULL,
    path text COLLATE "C" NOT NULL,
    PRIMARY KEY (host, path)
);

CREATE INDEX jobs_in_given_folders ON jobs (workspace) WHERE NOT managed;

CREATE TABLE traces (
    job    text PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    parent text NOT NULL                    -- a W3C traceparent
);
