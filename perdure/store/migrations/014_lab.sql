-- What a job added to its agent's record. It outlasts the job.
CREATE TABLE cases (
    agent text NOT NULL REFERENCES agents ON DELETE CASCADE,
    regulator text NOT NULL,
    job text NOT NULL,
    body text NOT NULL,
    closed_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (agent, regulator, job)
);

-- Each contradiction that a critic found, whether or not it was allowed to say so.
CREATE TABLE flags (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    job text NOT NULL REFERENCES jobs ON DELETE CASCADE,
    decision integer NOT NULL,
    agent text NOT NULL,
    claim text NOT NULL,
    quote text NOT NULL,
    reason text NOT NULL,
    withheld text,
    upheld boolean,
    ruled_by text,
    created_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (job, decision)
);
CREATE INDEX flags_by_agent ON flags (agent, id);

CREATE TABLE silenced_critics (
    agent text PRIMARY KEY REFERENCES agents ON DELETE CASCADE,
    by text NOT NULL
);

CREATE TABLE evolutions (
    id text PRIMARY KEY,
    spec text NOT NULL,
    origin text NOT NULL, -- The agent as it was at the start.
    by text NOT NULL,
    verdict text,
    created_at timestamptz NOT NULL DEFAULT now(),
    ended_at timestamptz
);

CREATE TABLE generations (
    evolution text NOT NULL REFERENCES evolutions ON DELETE CASCADE,
    number integer NOT NULL,
    body text NOT NULL,
    PRIMARY KEY (evolution, number)
);
