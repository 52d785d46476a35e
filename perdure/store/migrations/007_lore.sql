-- The operator's standing rules, the goals that agents propose, and the watchdog's rounds.

CREATE TABLE lore (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    reach      text NOT NULL,
    subject    text NOT NULL,
    job        text REFERENCES jobs ON DELETE CASCADE GENERATED ALWAYS AS (CASE WHEN reach = 'job' THEN subject END) STORED,
    text       text NOT NULL,
    by         text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE INDEX lore_by_subject ON lore (reach, subject);
CREATE INDEX lore_by_job ON lore (job) WHERE job IS NOT NULL;

CREATE TABLE proposals (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    key        text NOT NULL UNIQUE,
    source     text NOT NULL REFERENCES jobs ON DELETE CASCADE,
    generation integer NOT NULL,            -- how many proposals lie between it and a goal that a person accepted
    spec       json NOT NULL,
    reason     text NOT NULL,
    status     text NOT NULL DEFAULT 'pending',
    job        text,
    decided_by text,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE INDEX proposals_by_source ON proposals (source);
CREATE INDEX proposals_by_job ON proposals (job);
CREATE INDEX proposals_by_status ON proposals (status, id);

ALTER TABLE jobs ADD inspected integer NOT NULL DEFAULT 0;  -- the cycle at which the watchdog was last called
